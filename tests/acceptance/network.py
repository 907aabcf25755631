"""A TCP proxy that stands for the network between the service and its PostgreSQL."""

import select
import socket
import threading
from contextlib import closing, suppress

from sqlalchemy import make_url

POLL_SECONDS = 0.05


class Network:
    """While it drops packets nothing arrives. Afterwards all does, as TCP sends it again."""

    def __init__(self, cluster):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(POLL_SECONDS)
        own = make_url(cluster.url).set(port=self._listener.getsockname()[1])
        self.url = own.render_as_string(hide_password=False)
        self._closed, self._era, self._last_words = threading.Event(), 0, None
        self.dropping = False
        self.connections = self.bytes_sent = 0
        self.lead_to(cluster)

    def lead_to(self, cluster):
        """For new connections, as when a name in the DNS changes."""
        self._address = "127.0.0.1", cluster.port

    def drop(self):
        self.dropping = True

    def drop_after(self, words):
        """The server gets the next message with these bytes, but its answer is lost."""
        self._last_words = words

    def mend(self):
        self.dropping = False

    def forget(self):
        """Like a firewall that restarts, drop the packets of today's connections for good."""
        self._era += 1

    def _accept(self):
        while not self._closed.is_set():
            with suppress(TimeoutError):
                client, _ = self._listener.accept()
                self.connections += 1
                threading.Thread(target=self._carry, args=(client, self._era)).start()

    def _carry(self, client, era):
        with closing(client), suppress(OSError), socket.create_connection(self._address) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not self._closed.is_set():
                for source in select.select([client, server], [], [], POLL_SECONDS)[0]:
                    if self.dropping or era != self._era:
                        self._closed.wait(POLL_SECONDS)
                    elif not (data := source.recv(2**16)):
                        return
                    elif source is server:
                        client.sendall(data)
                    else:
                        if self._last_words and self._last_words in data:
                            self._last_words, self.dropping = None, True
                        self.bytes_sent += len(data)
                        server.sendall(data)

    def __enter__(self):
        self._accepting = threading.Thread(target=self._accept)
        self._accepting.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._accepting.join()
        self._listener.close()
