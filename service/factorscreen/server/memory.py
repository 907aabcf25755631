"""How much memory the service may use."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_GROUPS = Path("/sys/fs/cgroup")
# By controller: version 2 of Linux's control groups names none.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def allowed_bytes() -> int:
    """The machine's memory, or the limit that a container or systemd sets."""
    return min([psutil.virtual_memory().total, *_group_limits()])


def _group_limits() -> Iterator[int]:
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents) if controller in _LIMIT_FILES else ():
                with suppress(OSError, ValueError):  # "max" stands for no limit
                    yield int(
                        (_GROUPS / controller / folder / _LIMIT_FILES[controller]).read_text()
                    )
