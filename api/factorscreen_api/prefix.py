"""The path under which a proxy serves the API, and which it names in `X-Forwarded-Prefix`."""

import re

from starlette.types import Scope

# Only a plain path, so that no link made from it leads to another host.
_PLAIN_PATH = re.compile(rb"(/[\w~%@:+-][\w~%@:+.-]*)*")


def take_prefix(scope: Scope, header: bytes) -> str:
    """Make the prefix ASGI's `root_path`, and give the path below it."""
    header, path = header.rstrip(b"/"), scope["path"]
    prefix = header.decode() if _PLAIN_PATH.fullmatch(header) else ""
    # A client that appends a `result_url` to the service's address sends the prefix twice.
    if path.startswith(f"{prefix}/v1/"):
        path = path.removeprefix(prefix)
    scope["root_path"], scope["path"] = prefix, prefix + path
    return path
