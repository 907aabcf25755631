"""ASGI messages between the API process and one of its helpers."""

import asyncio
import pickle
import socket
import struct
from typing import Self

from starlette.types import Message

PIECE_BYTES = 2**20
_SIZE = struct.Struct("<Q")


class Channel:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._awaited = 0

    @classmethod
    async def over(cls, end: socket.socket) -> Self:
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, PIECE_BYTES)
        return cls(*await asyncio.open_unix_connection(sock=end, limit=PIECE_BYTES))

    async def send(self, message: Message) -> None:
        frame = pickle.dumps(message)
        self._writer.writelines([_SIZE.pack(len(frame)), frame])
        await self._writer.drain()

    async def receive(self) -> Message:
        """It may be cancelled, and loses nothing."""
        if not self._awaited:
            (self._awaited,) = _SIZE.unpack(await self._reader.readexactly(_SIZE.size))
        frame, self._awaited = await self._reader.readexactly(self._awaited), 0
        return pickle.loads(frame)

    @property
    def is_open(self) -> bool:
        return not (self._reader.at_eof() or self._writer.is_closing())

    def close(self) -> None:
        self._writer.transport.abort()
