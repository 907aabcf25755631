"""The multipart forms of uploads."""

from typing import Annotated, Any

from fastapi import Depends, Request, UploadFile
from pydantic import WithJsonSchema
from pydantic_core import to_json
from starlette.formparsers import MultiPartParser

from factorscreen.errors import Refusal
from factorscreen.schema import Text
from factorscreen.series.inputs import FileOptions, Upload

# No temporary file: the readers need the whole file in memory, and it could fill the disk.
MultiPartParser.spool_max_size = 0


class FileForm(FileOptions):
    # `format: binary` is what SDK generators take for a file.
    file: Annotated[UploadFile, WithJsonSchema({"type": "string", "format": "binary"})]

    def canonical(self) -> bytes:
        """The fields as stored idempotency digests have them. Changing this would break retries."""
        fields = self.model_dump(exclude={"file"}, exclude_defaults=True)
        if len(self.series_column or ()) == 1:
            fields["series_column"] = fields["series_column"][0]
        return to_json(dict(sorted(fields.items(), key=lambda field: field[0] == "subject")))

    def read(self) -> Upload:
        spool: Any = self.file.file  # whose `read` would copy it
        return Upload(self.file.filename or "", spool._file.getvalue(), self)


class DatasetForm(FileForm):
    name: Text | None = None
    """The file's name by default."""


async def _check_one_file(request: Request) -> None:
    """FastAPI would take the last, and drop the others in silence."""
    if len((await request.form()).getlist("file")) > 1:
        raise Refusal("too_many_files", "The form holds several files. Send one a request.")


ONE_FILE = [Depends(_check_one_file)]
