"""The reserve of disk space, which only single screenings and deletes may use."""

import math
import resource
import shutil
from pathlib import Path

from factorscreen.errors import NoSpace
from factorscreen.server.store.database import Database

RESERVED_SHARE = 0.2
LARGEST_RESERVE = 512 * 2**20

_USED_BYTES = (
    "SELECT (page_count - freelist_count) * page_size "
    "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


def check_room(database: Database, size: int) -> None:
    """Refuse unless `size` more bytes leave the reserve. PostgreSQL tells no free space."""
    if not database.is_sqlite:
        return
    with database.read() as connection:
        used: int = connection.exec_driver_sql(_USED_BYTES).scalar_one()
    file = Path(database.url.database or "")
    disk, limit = shutil.disk_usage(file), _file_size_limit()
    # Not just the disk's free space: the file has free pages, and the log new ones still to copy.
    free = min(file.stat().st_size + disk.free, limit) - used
    room = free - _reserve(min(disk.total, limit))
    if size > room:
        raise NoSpace(
            "disk_full",
            f"The database's disk is too full: this needs {size / 2**20:,.1f} MB, and "
            f"{max(room, 0) / 2**20:,.1f} MB are free beyond the reserve for screenings. "
            "Delete datasets or results, or enlarge the disk.",
        )


def _reserve(volume: float) -> float:
    return min(RESERVED_SHARE * volume, LARGEST_RESERVE)


def _file_size_limit() -> float:
    limit, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    return math.inf if limit == resource.RLIM_INFINITY else limit
