"""An HTTP/1.1 connection that declines every offer to upgrade, as RFC 9110 section 7.8 allows.

Java's HttpClient and `curl --http2` offer `Upgrade: h2c`. The parser stops after the head of such
a request, and uvicorn then drops its body. Here it is parsed again without the offer.
"""

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class DecliningUpgrades(HttpToolsProtocol):
    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while True:
            try:
                return self.parser.feed_data(data)
            except HttpParserUpgrade as offer:
                if self.scope["method"] == "CONNECT":  # which stops the parser with no offer too
                    break
                data = self._head_without_offer() + data[offer.args[0] :]
                # The old parser reads nothing more after `Connection: close`.
                self.parser = HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn's
            except HttpParserError:
                break
        self.send_400_response("The request is not valid HTTP/1.1.")

    def _should_upgrade(self) -> bool:
        """Asked only of a request with an offer. True keeps uvicorn from answering its head."""
        return True

    def _head_without_offer(self) -> bytes:
        version = self.parser.get_http_version().encode()
        start = b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, version)
        fields = (b"%b: %b" % field for field in self.headers if field[0] != b"upgrade")
        return b"\r\n".join([start, *fields, b"", b""])
