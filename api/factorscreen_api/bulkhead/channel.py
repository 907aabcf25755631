"""ASGI messages between the API process and one of its helpers.

A frame is two sizes, the pickled message less its body, and the body. Bodies are large, so they
are sent as they are, and read straight into the buffer that is handed on.
"""

import asyncio
import pickle
import socket
import struct
from collections.abc import Iterator
from typing import Any, Self

from starlette.types import Message

PIECE_BYTES = 2**20
_MOST_UNREAD = 2  # messages; then the sender must wait
_SIZES = struct.Struct("<QQ")


class Channel(asyncio.BufferedProtocol):
    def __init__(self) -> None:
        self._unread: asyncio.Queue[Message | None] = asyncio.Queue()
        self._writable = asyncio.Event()
        self._writable.set()
        self._buffers = (memoryview(buffer) for buffer in self._read_frames())
        self._unfilled = next(self._buffers)

    @classmethod
    async def over(cls, end: socket.socket) -> Self:
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, PIECE_BYTES)
        return (await asyncio.get_running_loop().create_unix_connection(cls, sock=end))[1]

    async def send(self, message: Message) -> None:
        if not self.is_open:
            raise ConnectionResetError
        head, body = pickle.dumps({**message, "body": b""}), message.get("body", b"")
        self._transport.writelines([_SIZES.pack(len(head), len(body)), head, body])
        await self._writable.wait()

    async def receive(self) -> Message:
        """It may be cancelled, and loses nothing."""
        if (message := await self._unread.get()) is None:
            self._unread.put_nowait(None)
            raise EOFError
        if self._unread.empty() and self.is_open:
            self._transport.resume_reading()
        return message

    @property
    def is_open(self) -> bool:
        return not self._transport.is_closing()

    def close(self) -> None:
        self._transport.abort()

    def _read_frames(self) -> Iterator[bytearray]:
        """Yields each buffer that is to be filled."""
        while True:
            yield (sizes := bytearray(_SIZES.size))
            head, body = map(bytearray, _SIZES.unpack(sizes))
            yield from filter(None, (head, body))
            self._unread.put_nowait({**pickle.loads(head), "body": body})
            if self._unread.qsize() >= _MOST_UNREAD:
                self._transport.pause_reading()

    # What the event loop calls.

    def connection_made(self, transport: Any) -> None:
        self._transport: asyncio.Transport = transport

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._unfilled

    def buffer_updated(self, nbytes: int) -> None:
        self._unfilled = self._unfilled[nbytes:] or next(self._buffers)

    def pause_writing(self) -> None:
        self._writable.clear()

    def resume_writing(self) -> None:
        self._writable.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._unread.put_nowait(None)
        self._writable.set()
