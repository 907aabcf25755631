"""A helper process: it answers the requests that it is handed, one at a time."""

import asyncio
import os
import socket
from contextlib import suppress
from pathlib import Path

import uvloop
from fastapi import FastAPI
from starlette.types import Message, Scope

from factorscreen.server.jobs.child import when_parent_dies
from factorscreen.server.screenings.pipeline import Tally
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store import audit, erasures
from factorscreen.server.store.database import Database
from factorscreen_api.bulkhead.channel import PIECE_BYTES, Channel
from factorscreen_api.gate import Responder

NICENESS = 5  # between the screenings and the jobs


def serve(app: FastAPI, end: socket.socket) -> None:
    when_parent_dies(lambda: os._exit(1))
    os.nice(NICENESS)
    with suppress(OSError):  # if Linux runs out of memory, let it choose a helper
        Path("/proc/self/oom_score_adj").write_text("1000")
    uvloop.run(_serve(app, end))


async def _serve(app: FastAPI, end: socket.socket) -> None:
    channel, settings, decisions = await Channel.over(end), Settings(), Tally()
    app.state.service = Service(settings, Database(settings.url), decisions.update)
    app.state.bulkhead, respond = None, Responder(app)

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            await channel.send({**message, "decisions": decisions})
            return decisions.clear()
        # In pieces, or a large answer would hold up the API process as it passes through.
        body, more = memoryview(message.get("body", b"")), message.get("more_body", False)
        for start in range(0, len(body) or 1, PIECE_BYTES):
            stop = start + PIECE_BYTES
            piece = {"body": body[start:stop], "more_body": more or stop < len(body)}
            await channel.send({**message, **piece})

    async def answer(scope: Scope) -> None:
        erasures.note_arrival(scope["arrived"])
        audit.actor.set(scope["caller"].key_id)
        await respond(scope, channel.receive, send)

    await channel.send({"type": "ready", "pid": os.getpid()})
    while True:
        # Anything else is the rest of a body that was answered before it was read.
        if (scope := await channel.receive())["type"] == "http":
            await asyncio.create_task(answer(scope))
            await channel.send({"type": "done"})
