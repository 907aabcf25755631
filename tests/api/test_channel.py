"""Messages cross between processes whole, in order, and no faster than they are taken."""

import asyncio
import os
import socket

import pytest
import uvloop

from factorscreen_api.bulkhead.channel import PIECE_BYTES, Channel


async def ends():
    return [await Channel.over(end) for end in socket.socketpair()]


def test_a_sender_waits_for_a_slow_receiver_who_loses_nothing_by_giving_up():
    sizes = [0, 1, 3 * PIECE_BYTES, 0, *[PIECE_BYTES] * 20]
    messages = [{"number": n, "body": os.urandom(size)} for n, size in enumerate(sizes)]

    async def exchange():
        sender, receiver = await ends()

        async def send_all():
            for message in messages:
                await sender.send(message)

        with pytest.raises(TimeoutError):
            await asyncio.wait_for(receiver.receive(), 0.01)
        sending = asyncio.create_task(send_all())
        assert not (await asyncio.wait([sending], timeout=0.2))[0]
        assert [await receiver.receive() for _ in messages] == messages

    uvloop.run(exchange())


def test_the_end_is_told_after_what_was_sent_before_it():
    async def exchange():
        sender, receiver = await ends()
        for number in range(2):
            await sender.send({"number": number})
        sender.close()
        assert [(await receiver.receive())["number"] for _ in range(2)] == [0, 1]
        for _ in range(2):
            with pytest.raises(EOFError):
                await receiver.receive()
        assert not receiver.is_open
        with pytest.raises(ConnectionError):
            await receiver.send({})

    uvloop.run(exchange())
