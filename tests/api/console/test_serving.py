import re
from importlib.resources import files

from tests.acceptance.support import ok, refused


def test_the_page_and_its_files_are_open_and_allow_no_other_origin(server):
    stranger = server.client(None)
    for path in ("/", "/console/main.js", "/console/plotly.min.js"):
        response = stranger.get(path)
        assert response.status_code == 200
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'; script-src 'self';" in policy
        assert "http" not in policy
        again = stranger.get(path, headers={"If-None-Match": response.headers["etag"]})
        assert again.status_code == 304


def test_the_console_leaves_the_problems_of_the_api_alone(client):
    for path in ("/nothing", "/v1/nothing", "/console/nothing.js"):
        assert refused(client.get(path), 404)["code"] == "not_found"
    for path in ("/", "/healthz", "/console/main.js"):
        assert refused(client.post(path), 405)["code"] == "method_not_allowed"


def test_a_key_can_ask_who_it_is(server):
    caller = ok(server.client_as("station", "south").get("/v1/caller"))
    assert (caller["role"], caller["station"]) == ("station", "south")


def test_no_script_turns_text_into_markup():
    scripts = list((files("factorscreen_api.console") / "static").rglob("*.js"))
    assert scripts
    for script in scripts:
        assert not re.search(r"(inner|outer|Adjacent)HTML|document\.write", script.read_text())
