"""The multipart forms of uploads."""

from typing import Annotated

from fastapi import UploadFile
from pydantic import WithJsonSchema

from service.datasets.uploads import FileOptions, Upload
from service.schema import Text


class FileForm(FileOptions):
    # `format: binary` is what SDK generators take for a file.
    file: Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]

    def read(self) -> Upload:
        return Upload(self.file.filename or "", self.file.file.read(), self)


class DatasetForm(FileForm):
    name: Text | None = None
    """The file's name by default."""
