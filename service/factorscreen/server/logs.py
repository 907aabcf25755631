"""Logs: one JSON object a line, on standard error. No curve, subject or key goes into them."""

import logging
import sys
import time
import traceback
from contextlib import suppress
from datetime import UTC, datetime

import orjson

REPEAT_SECONDS = 1


def log(event: str, level: str = "info", **fields: object) -> None:
    # Written directly: the `logging` machinery would add a fifth to the cost of a screening.
    line = orjson.dumps(
        {"time": datetime.now(UTC), "level": level, "event": event, **fields},
        option=orjson.OPT_APPEND_NEWLINE,
    )
    with suppress(OSError):  # a full log disk must not stop the screenings
        sys.stderr.buffer.write(line)
        sys.stderr.buffer.flush()


def log_error(event: str, error: BaseException, **fields: object) -> None:
    """Say what was raised and where, but not its message, which may quote the data."""
    stack = [
        f"{frame.filename}:{frame.lineno} {frame.name}"
        for frame in traceback.extract_tb(error.__traceback__)
    ]
    log(event, "error", error=type(error).__name__, stack=stack, **fields)


class _LibraryHandler(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._quiet_until: dict[tuple[str, int], float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        # In an outage, the queue's poll would repeat itself 25 times a second.
        origin = record.pathname, record.lineno
        if time.monotonic() < self._quiet_until.get(origin, 0):
            return
        self._quiet_until[origin] = time.monotonic() + REPEAT_SECONDS
        if record.exc_info and record.exc_info[1]:
            log_error("library", record.exc_info[1], logger=record.name, message=str(record.msg))
        else:
            message = record.getMessage().partition("\n")[0]  # later lines may quote a row
            log("library", record.levelname.lower(), logger=record.name, message=message)


def capture_library_logs() -> None:
    handler = _LibraryHandler()
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    # DBOS adds a plain-text handler of its own unless its logger has one.
    dbos = logging.getLogger("dbos")
    dbos.handlers, dbos.propagate = [handler], False
