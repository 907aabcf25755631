"""The multipart forms of uploads."""

import tempfile
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request, UploadFile
from pydantic import WithJsonSchema
from pydantic_core import to_json
from starlette.formparsers import MultiPartParser
from starlette.types import Message

from factorscreen.errors import NoSpace, Refusal
from factorscreen.schema import Text
from factorscreen.series.inputs import FileOptions, Upload
from factorscreen.server.store import space
from factorscreen.server.store.database import Database
from factorscreen_api import bodies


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
        return Upload(self.file.filename or "", self.file.file.read(), self)


class DatasetForm(FileForm):
    name: Text | None = None
    """The file's name by default."""


def sparing_the_reserve(request: Request, database: Database) -> Request:
    """The request, which is refused before the temporary copy of its file takes the reserve."""
    stated, received = int(request.headers.get("content-length", 0)), 0

    async def receive() -> Message:
        nonlocal received
        # Large pieces, since each costs a look at the disk and a trip to the thread that writes it.
        body, more = await bodies.read(request.receive, MultiPartParser.spool_max_size)
        total = received + len(body)
        spooled = total > MultiPartParser.spool_max_size
        to_come, received = max(stated, total) - received, total
        if spooled and space.is_in_reserve(database, Path(tempfile.gettempdir()), to_come):
            raise NoSpace(
                "disk_full",
                "The temporary folder, which holds an upload while it arrives, is on the "
                "database's disk, and that is too full. Delete datasets or results, enlarge the "
                "disk, or set TMPDIR to a folder on another.",
            )
        return {"type": "http.request", "body": body, "more_body": more}

    return Request(request.scope, receive)


async def _check_one_file(request: Request) -> None:
    """FastAPI would take the last, and drop the others in silence."""
    if len((await request.form()).getlist("file")) > 1:
        raise Refusal("too_many_files", "The form holds several files. Send one a request.")


ONE_FILE = [Depends(_check_one_file)]
