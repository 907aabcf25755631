"""An HTTP/1.1 connection that no client can hold by doing nothing.

Progress is a whole head, or any piece of a body. A request only notes it; a slow timer for each
connection counts the time without it. The kernel drops a client that stops reading.
"""

import socket
from asyncio import Transport

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, RequestResponseCycle

from factorscreen.server.logs import log
from factorscreen_api.lingering import LingeringTransport
from factorscreen_api.problems import problem
from factorscreen_api.upgrades import DecliningUpgrades

MAX_HEAD_KB = 64
# Checks are counted, not seconds, so a pause of the event loop is not held against a client.
CHECKS = 4


class Http11(DecliningUpgrades):
    patience_seconds: float = 20

    def connection_made(self, transport: Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._lingering = LingeringTransport(transport, self._is_discarding_body)
        self.transport = self._lingering  # type: ignore[assignment]
        self._last_whole: RequestResponseCycle | None = None
        self._idle_checks = self._idle_bytes = 0
        self._schedule_check()
        if (own := transport.get_extra_info("socket")).family != socket.AF_UNIX:
            # Only the kernel sees a slow reader's progress, and what is unsent after a close.
            milliseconds = int(1000 * self.patience_seconds)
            own.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, milliseconds)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._idle_bytes += len(data)
        super().data_received(data)
        if self._idle_bytes > MAX_HEAD_KB * 1024:
            detail = f"The URL and headers are over the limit of {MAX_HEAD_KB} KB. Shorten them."
            self._drop(431, "head_too_large", detail)

    def on_headers_complete(self) -> None:
        self._idle_checks = self._idle_bytes = 0
        if not self._lingering.lingers:  # or no answer could be sent
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._idle_checks = self._idle_bytes = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._last_whole = self.cycle
        super().on_message_complete()
        if self._lingering.lingers:
            self._lingering.close_now()

    def shutdown(self) -> None:
        if self._is_discarding_body():
            self._lingering.close_now()
        else:
            super().shutdown()

    def send_400_response(self, msg: str) -> None:
        self._drop(400, "invalid_http", msg)

    def _schedule_check(self) -> None:
        self._timer = self.loop.call_later(self.patience_seconds / CHECKS, self._check)

    def _check(self) -> None:
        self._idle_checks = self._idle_checks + 1 if self._waits_for_client() else 0
        if self._idle_checks <= CHECKS:
            return self._schedule_check()
        detail = f"The request stalled for {self.patience_seconds:g} s, and had no effect."
        self._drop(408, "request_timeout", f"{detail} Send it again.")

    def _is_discarding_body(self) -> bool:
        """The answer is complete, and the request is not."""
        return self.cycle is not self._last_whole and self.cycle.response_complete

    def _waits_for_client(self) -> bool:
        cycle = self.cycle
        if cycle is None or cycle.response_complete:
            return True
        held_up = cycle.body or cycle.waiting_for_100_continue or self.flow.read_paused
        return self._may_refuse() and not held_up

    def _may_refuse(self) -> bool:
        """Whether an answer written now would be taken for that of the unfinished request."""
        if self.cycle is self._last_whole:
            return self.cycle is None or self.cycle.response_complete
        return not (self.cycle.response_started or self.pipeline)

    def _drop(self, status: int, code: str, detail: str) -> None:
        if self.transport.is_closing():
            return
        log("connection_dropped", code=code)
        if self._may_refuse():
            answer = problem(status, code, detail, {"Connection": "close"})
            fields = [*self.server_state.default_headers, *answer.raw_headers]
            head = b"".join(b"%b: %b\r\n" % field for field in fields)
            self.transport.write(b"".join([STATUS_LINE[status], head, b"\r\n", answer.body]))
        if self.cycle:
            self.cycle.disconnected = True  # so that its handler writes nothing after this
        self._lingering.close_now()
