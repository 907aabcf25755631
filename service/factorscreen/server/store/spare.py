"""The spare: a file of ballast beside a SQLite database, given up so that a delete can begin.

A delete must write to the log before it frees anything, which a full disk does not allow.
"""

import os
import shutil
from pathlib import Path

from sqlalchemy import URL

SPARE_BYTES = 4 * 2**20


def keep(url: URL) -> None:
    """Make the file, once the disk has so much room that no delete would give it up."""
    file = _file(url)
    whole = file.exists() and file.stat().st_size == SPARE_BYTES
    if not whole and shutil.disk_usage(file.parent).free > 3 * SPARE_BYTES:
        file.touch(mode=0o600)
        file.write_bytes(os.urandom(SPARE_BYTES))  # zeros take no room where files are compressed


def give_up_if_needed(url: URL) -> None:
    """Call before a delete commits."""
    if url.get_backend_name() == "sqlite":
        file = _file(url)
        if shutil.disk_usage(file.parent).free < SPARE_BYTES:
            file.unlink(missing_ok=True)


def _file(url: URL) -> Path:
    return Path(f"{url.database}.spare")
