"""Hand a request to a helper, and pass its answer on."""

import asyncio
from contextlib import suppress

from starlette.types import Message, Receive, Scope, Send

from factorscreen.errors import Refusal
from factorscreen.server.screenings.pipeline import count_decisions
from factorscreen.server.service import Service
from factorscreen.server.settings import Settings
from factorscreen.server.store import erasures
from factorscreen_api.bulkhead.admission import Admission, Ticket
from factorscreen_api.bulkhead.forking import ForkServer
from factorscreen_api.bulkhead.helpers import Helper, Helpers

_PASSED_ON = (
    *("type", "asgi", "http_version", "scheme", "method", "server", "client", "headers"),
    *("root_path", "path", "raw_path", "query_string", "state", "caller", "request_id"),
)


class Bulkhead:
    def __init__(self, settings: Settings, service: Service, forks: ForkServer) -> None:
        self._service = service
        self._admission = Admission(settings.max_large_requests, settings.max_body_mb * 2**20)
        self._helpers = Helpers(forks, settings.request_memory_mb)
        self.close = self._helpers.close

    async def relay(self, scope: Scope, first: Message, receive: Receive, send: Send) -> None:
        """`first` is the part of the body that has been read already."""
        stated = int(dict(scope["headers"]).get(b"content-length", 0))
        async with (
            self._admission.admit(scope["caller"].key_id, stated) as ticket,
            self._helpers.one() as helper,
        ):
            passed = {name: scope[name] for name in _PASSED_ON}
            await helper.channel.send(passed | {"arrived": erasures.arrival()})
            feeding = asyncio.create_task(self._feed(helper, ticket, first, receive))
            try:
                while (message := await helper.channel.receive())["type"] != "done":
                    if message["type"] == "http.response.start":
                        self._take_note(scope, message)
                    await send(message)
            finally:
                feeding.cancel()

    async def _feed(
        self, helper: Helper, ticket: Ticket, message: Message, receive: Receive
    ) -> None:
        """The body, and then the news that the client has gone."""
        size = len(message["body"])
        try:
            with suppress(ConnectionError, RuntimeError):  # the helper died, as `relay` will find
                await helper.channel.send(message)
                while message["type"] == "http.request":
                    message = await receive()
                    size += len(message.get("body", b""))
                    self._admission.weigh(ticket, size)
                    await helper.channel.send(message)
        except Refusal as refusal:
            helper.end(refusal)

    def _take_note(self, scope: Scope, start: Message) -> None:
        """Of what the helper has done, before its caller can ask."""
        count_decisions(start.pop("decisions"))
        if scope["method"] in ("PUT", "DELETE"):  # such as an activation, or a revoked key
            self._service.clear_caches()
