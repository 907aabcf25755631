"""Requests as real clients and proxies send them."""

import gzip
import json
import re
import socket
from urllib.parse import urljoin

import httpx
import pytest

from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import ADMIN_KEY, as_json, finished, ok, refused, unique
from tests.api.cli.conftest import Cli
from tests.api.proxy import PREFIX, proxy

H2C = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABk"}


@pytest.fixture(params=["screening", "dataset"])
def post(request, model, rng):
    """A path and a sound body. Screenings have a route class of their own, so both are tried."""
    body = {"signal": "pupil_mm", "protocol": "simulated", "series": as_json(simulate(rng, 2))}
    if request.param == "screening":
        return f"/v1/models/{model}/screenings", json.dumps(body)
    return "/v1/datasets", json.dumps(body | {"name": "sent"})


def test_an_offer_of_http2_is_declined_and_the_body_kept(server, post):
    path, text = post
    small, large = text.encode(), b" " * 3_000_000 + text.encode()
    with server.client() as client:
        streams = set()
        for body in (small, large, iter([small[:9], small[9:]]), iter([large])):
            for headers, content in ((H2C, body), ({}, small)):
                answer = client.post(path, content=content, headers=headers)
                assert answer.is_success, answer.text
                streams.add(answer.extensions["network_stream"])
        assert len(streams) == 1
        ok(client.get("/v1/caller", headers=H2C))
        last = H2C | {"Connection": "Upgrade, close"}
        assert client.post(path, content=small, headers=last).is_success
    assert "Unsupported upgrade" not in server.log


def test_an_offer_of_http2_may_come_with_a_form_or_wait_for_the_go_ahead(server, client, post):
    form = {"files": {"file": ("a.csv", b"t,x\n0,1\n1,3\n2,2\n")}, "data": {"signal": "generic"}}
    ok(client.post("/v1/datasets/upload", headers=H2C, **form), 201)
    request = server.open_request("POST", post[0], len(post[1]), headers=H2C)
    request.wait_for_go_ahead()
    assert request.answer(post[1].encode()).is_success


def exchange(server, text):
    """The statuses of the answers to requests that are sent in one piece."""
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), 60) as connection:
        connection.sendall(text.encode())
        return re.findall(rb"HTTP/1.1 (\d+)", connection.makefile("rb").read())


def test_pipelined_offers_are_answered_once_each(server):
    body = '{"name": "piped", "role": "analyst"}'
    offer = (
        f"POST /v1/keys HTTP/1.1\r\nAuthorization: Bearer {ADMIN_KEY}\r\nConnection: upgrade\r\n"
        f"Upgrade: h2c\r\nContent-Length: {len(body)}\r\n\r\n{body}"
    )
    last = "GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n"
    assert exchange(server, offer * 2 + last) == [b"201", b"201", b"200"]


@pytest.mark.parametrize("start", ["CONNECT /healthz HTTP/1.1", "no request"])
def test_what_cannot_be_answered_ends_the_connection(server, start):
    assert exchange(server, f"{start}\r\n\r\n") == [b"400"]


def test_every_route_refuses_a_query_parameter_that_it_does_not_have(client):
    paths = ok(client.get("/openapi.json"))["paths"]
    for path in (path for path in paths if path.startswith("/v1")):
        for method, operation in paths[path].items():
            url = re.sub(r"{\w+}", "absent", path)
            detail = refused(client.request(method, url, params={"colour": ""}))["detail"]
            assert "no query parameter 'colour'" in detail
            own = [one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"]
            assert detail.endswith(f"It takes {', '.join(own) or 'none'}.")


@pytest.mark.parametrize("route", ["screenings", "screenings/upload"])
def test_a_screening_cannot_choose_its_version(client, model, rng, route):
    subject = unique("subject")
    body = {"series": [as_json(simulate(rng, 1))[0] | {"subject": subject}]}
    problem = refused(client.post(f"/v1/models/{model}/{route}?version=1", json=body))
    assert "active version" in problem["detail"]
    assert ok(client.get("/v1/screenings", params={"subject": subject}))["items"] == []


def test_a_repeated_query_parameter_is_refused(client):
    assert (
        "'subject' 2 times" in refused(client.get("/v1/screenings?subject=a&subject=b"))["detail"]
    )


def test_a_byte_order_mark_and_a_charset_for_an_encoding_are_accepted(client, post):
    path, text = post
    assert client.post(path, content=text.encode("utf-8-sig")).is_success
    assert client.post(path, content=text, headers={"Content-Encoding": "UTF-8"}).is_success


@pytest.mark.parametrize("headers", [{}, {"Content-Encoding": "GZIP"}])
def test_a_compressed_body_is_called_so(client, post, headers):
    answer = client.post(post[0], content=gzip.compress(post[1].encode()), headers=headers)
    assert "compressed with gzip" in refused(answer, 415)["detail"]


def test_a_compressed_form_is_called_so(client):
    answer = client.post("/v1/datasets/upload", content=b"x", headers={"Content-Encoding": "br"})
    assert refused(answer, 415)["code"] == "body_compressed"


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("utf-16", "is UTF-16"), ("utf-16-le", "is UTF-16"), ("latin-1", "is not UTF-8")],
)
def test_another_encoding_is_called_so(client, post, encoding, words):
    body = post[1].replace("simulated", "simulé").encode(encoding)
    assert words in refused(client.post(post[0], content=body), 415)["detail"]


@pytest.fixture(scope="module")
def job(client, cohort_id):
    """It ran with no proxy, so its `result_url` has no prefix."""
    return finished(
        client, ok(client.post("/v1/analyses/pca", json={"dataset_id": cohort_id}), 202)
    )


@pytest.mark.parametrize("names_prefix", [False, True])
def test_links_hold_behind_a_prefix(server, job, names_prefix, tmp_path):
    with proxy(server, names_prefix) as url, server.client() as client:
        links = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", client.get(f"{url}/docs").text)
        assert len(links) == 4
        for link in links:
            assert client.get(urljoin(f"{url}/docs", link)).is_success
        first = ok(client.get(f"{url}/openapi.json"))["servers"][0]["url"]
        assert urljoin(f"{url}/openapi.json", first).rstrip("/") == url

        link = ok(client.get(f"{url}/v1/jobs/{job['id']}"))["result_url"]
        assert link == PREFIX * names_prefix + job["result_url"]
        assert link in [one["result_url"] for one in ok(client.get(f"{url}/v1/jobs"))["items"]]
        result = ok(client.get(url + link))
        if names_prefix:
            assert ok(client.get(urljoin(url, link))) == result

        Cli(url)("analyse", "pca", result["dataset_id"], "-o", tmp_path / "pca.csv")
        assert "eigenvalues" in (tmp_path / "pca.csv").read_text()


def test_a_prefix_changes_neither_the_route_nor_its_guard(server, client, post):
    for prefix in ("/lab/", "/v1", "/v1/models"):
        headers = {"X-Forwarded-Prefix": prefix}
        for path in (post[0], prefix.rstrip("/") + post[0]):
            assert client.post(path, content=post[1], headers=headers).is_success
            refused(server.client(None).post(path, content=post[1], headers=headers), 401)


@pytest.mark.parametrize("prefix", ["//elsewhere", "lab", "/a/../b", "/a, /b"])
def test_a_prefix_that_is_no_plain_path_is_left_out(client, job, prefix):
    answer = client.get(f"/v1/jobs/{job['id']}", headers={"X-Forwarded-Prefix": prefix})
    assert ok(answer)["result_url"] == job["result_url"]
