"""A fork server, from which a helper starts in milliseconds, with all imports done."""

import multiprocessing
import os
import signal
import socket
from collections.abc import Callable
from functools import cache
from multiprocessing.process import BaseProcess

from factorscreen.server import loading

Serve = Callable[[socket.socket], None]


class ForkServer:
    """Make it while no database is open: SQLite's locks do not survive a fork.

    Unlike the one in `multiprocessing`, it is a fork of this process, and so shares its memory.
    """

    def __init__(self, serve: Serve) -> None:
        self._serve = serve
        self._process, self._orders = self._start("fork")

    def fork(self) -> socket.socket:
        """One end of a connection, whose other end a new process will `serve`."""
        if not self._process.is_alive():
            self._orders.close()
            self._process, self._orders = self._start("spawn")
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._orders, [b"."], [theirs.fileno()])
        return ours

    def close(self) -> None:
        self._orders.close()

    def _start(self, method: str) -> tuple[BaseProcess, socket.socket]:
        ours, theirs = socket.socketpair()
        new = multiprocessing.get_context(method).Process  # type: ignore[attr-defined]
        process = new(target=_take_orders, args=(theirs, ours, self._serve), daemon=True)
        with theirs:
            process.start()
        return process, ours


@cache
def _import_for_helpers() -> None:
    with loading.for_good():
        import dbos  # noqa: F401 (only helpers submit jobs)

        loading.import_deferred()


def _take_orders(orders: socket.socket, other_end: socket.socket, serve: Serve) -> None:
    other_end.close()
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that no helper is left a zombie
    while ends := socket.recv_fds(orders, 1, 1)[1]:
        _import_for_helpers()
        with socket.socket(fileno=ends[0]) as end:
            if not os.fork():
                try:
                    orders.close()
                    # systemd signals the whole group, but a request under way is to be finished.
                    signal.signal(signal.SIGTERM, signal.SIG_IGN)
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    serve(end)
                finally:
                    os._exit(0)
