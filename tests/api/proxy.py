"""A reverse proxy on loopback that serves a server below a path prefix, which it strips."""

import http.client
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PREFIX = "/lab/v1/screening"


@contextmanager
def proxy(server, names_prefix):
    """Gives the service's address at the proxy."""
    added = {"X-Forwarded-Prefix": PREFIX} if names_prefix else {}

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith(f"{PREFIX}/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            path, headers = self.path.removeprefix(PREFIX), dict(self.headers) | added
            with closing(http.client.HTTPConnection(server.url.removeprefix("http://"))) as behind:
                behind.request(self.command, path, body, headers)
                answer = behind.getresponse()
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name != "transfer-encoding":
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer.read())

        do_GET = do_POST = do_PUT = do_DELETE = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as front:
        threading.Thread(target=front.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{front.server_port}{PREFIX}"
        finally:
            front.shutdown()
