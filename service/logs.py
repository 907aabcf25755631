"""Logs: one JSON object a line, on standard error. No curve, subject or key goes into them."""

import logging
import sys
import traceback
from contextlib import suppress
from datetime import UTC, datetime

import orjson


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
    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            log_error(str(record.msg), record.exc_info[1], logger=record.name)
        else:
            log(record.getMessage(), record.levelname.lower(), logger=record.name)


def capture_library_logs() -> None:
    handler = _LibraryHandler(logging.WARNING)
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    # DBOS adds a plain-text handler of its own unless its logger has one.
    dbos = logging.getLogger("dbos")
    dbos.handlers, dbos.propagate = [handler], False
