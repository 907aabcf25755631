"""A lingering close, as RFC 9112 section 9.6 advises.

A socket that is closed while data still arrives resets the connection, and a client that is busy
sending a body then never reads why it was refused.
"""

from asyncio import Transport
from collections.abc import Callable


class LingeringTransport:
    """What uvicorn uses of a transport. While `must_linger`, a close ends only our own side."""

    def __init__(self, transport: Transport, must_linger: Callable[[], bool]) -> None:
        self.write, self.is_closing = transport.write, transport.is_closing
        self._transport, self._must_linger = transport, must_linger
        self.lingers = False

    def close(self) -> None:
        if self._must_linger() and not self.is_closing():
            self.lingers = True
            self._transport.write_eof()
        else:
            self.close_now()

    def close_now(self) -> None:
        self._transport.close()
