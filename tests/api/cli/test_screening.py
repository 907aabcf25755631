import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.acceptance.support import ADMIN_KEY, free_port, unique


@pytest.mark.parametrize(
    ("decisions", "code"),
    [
        (["member", "member"], 0),
        (["non_member"], 3),
        (["retake"], 4),
        (["member", "retake"], 4),
        (["retake", "non_member", "member"], 3),
    ],
)
def test_the_exit_code_is_the_gravest_decision(cli, curves, decisions, code):
    file = curves(*decisions)
    answer = cli.json("screen", "depot", file, exits=code)
    assert [result["decision"] for result in answer["results"]] == decisions
    printed = cli("screen", "depot", file, exits=code).stdout
    assert re.findall(r"  ann +(\w+)", printed) == decisions


def test_errors_are_no_decision(cli, curves, tmp_path):
    assert "model_not_found" in cli.error("screen", "absent", curves("member"))
    assert "signal_mismatch" in cli.error("screen", "depot", curves("member"), "--signal=generic")
    assert "rat: Extra" in cli.error("screen", "depot", curves("member"), "--set", "rat=50")
    assert "not UTF-8" in cli.error("screen", "depot", curves("member"), "--subject=\udcff")
    cli("screen", "depot", tmp_path / "absent.csv", exits=2)
    cli("screen", "depot", curves("member"), "--idempotency-key=ключ", exits=2)


def test_a_json_file_is_the_request(cli, depot, tmp_path):
    file = tmp_path / "request.json"
    file.write_text(json.dumps({"series": [{"values": depot["means"]}]}))
    assert "1 member" in cli("screen", "depot", file).stdout
    file.write_text("{")
    assert "is not JSON" in cli.error("screen", "depot", file)


def test_records_are_listed_in_pages_shown_and_erased(cli, curves):
    subject = unique("a/b ?")
    cli("screen", "depot", curves("retake", *["member"] * 1001, subject=subject), exits=4)
    mine = ("records", "list", "--subject", subject)
    records = cli.json(*mine, "--limit=0")
    assert len({record["id"] for record in records}) == 1002
    assert "more than these 50" in cli(*mine).stderr
    assert "latency" in cli("records", "show", records[0]["id"]).stdout
    assert "cannot be judged" in cli("records", "show", records[-1]["id"]).stdout
    assert subject in cli("records", "retakes").stdout

    cli("erase", subject, input="n\n", exits=1)
    assert cli.json("erase", subject, "--yes")["screenings"] == 1002
    assert cli.json(*mine) == []
    assert cli.json("erase", "..", "--yes")["subject"] == ".."


def test_a_supervisor_settles_an_open_case(cli, curves):
    subject = unique("ann")
    key = cli.json("keys", "create", "shift lead", "--role=supervisor")["key"]
    failed = cli.json("screen", "depot", curves("non_member", subject=subject), exits=3)
    id, mine = failed["results"][0]["id"], ("records", "list", "--subject", subject)
    assert f"open case: {id}" in cli("screen", "depot", curves("member", subject=subject)).stdout
    assert id in cli(*mine, "--case=open", "--clock=received", FACTORSCREEN_KEY=key).stdout

    assert "cleared" in cli.error("outcome", id, "fine", FACTORSCREEN_KEY=key)
    cli("outcome", id, "cleared", "--note", "Seen.\nFit for work.", FACTORSCREEN_KEY=key)
    assert cli.json(*mine, "--case=open") == []
    assert id in cli(*mine, "--outcome=cleared").stdout
    assert "  Seen.\n  Fit for work.\n" in cli("records", "show", id).stdout


@contextmanager
def flaky_gateway(server):
    """Passes screenings on, but loses the first answer and turns the second into a 502."""
    keys = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            keys.append(self.headers["Idempotency-Key"])
            body = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {name: self.headers[name] for name in ("Content-Type", "Idempotency-Key")}
            answer = server.admin.post(self.path, content=body, headers=headers)
            if len(keys) > 1:
                self.send_response(502 if len(keys) == 2 else answer.status_code)
                self.end_headers()
                self.wfile.write(answer.content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as gateway:
        threading.Thread(target=gateway.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{gateway.server_port}", keys
        gateway.shutdown()


def test_a_lost_answer_is_fetched_again_without_a_second_record(cli, server, curves):
    subject = unique("bob")
    with flaky_gateway(server) as (url, keys):
        answer = cli.json("screen", "depot", curves("member", subject=subject), "--url", url)
    assert keys == [keys[0]] * 3
    records = cli.json("records", "list", "--subject", subject)
    assert [record["id"] for record in records] == [answer["results"][0]["id"]]


def test_giving_up_names_the_key_with_which_to_repeat(cli, curves):
    screen = ("screen", "depot", curves("member"))
    error = cli.error(*screen, f"--url=http://127.0.0.1:{free_port()}", "--retry-for=0.1")
    again = (*screen, *re.search(r"--idempotency-key \S+", error)[0].split())
    assert cli.json(*again) == cli.json(*again)


def test_a_station_key_screens_until_it_is_revoked(cli, curves):
    key = cli("keys", "create", "north", "--role=station").stdout.strip()
    as_station = {"FACTORSCREEN_KEY": key, "FACTORSCREEN_ADMIN_KEY": ADMIN_KEY}
    cli("screen", "depot", curves("member"), **as_station)
    assert "role_not_allowed" in cli.error("models", "list", **as_station)
    assert re.search(r"north +too_few ", cli("drift", "depot", "--station=north").stdout)
    cli("screen", "depot", curves(*["non_member"] * 100, subject=""), exits=3, **as_station)
    assert cli.json("drift", "depot", "--station=north", exits=5)["stations"][0]["drifted"]

    assert key not in cli("keys", "list").stdout
    cli("keys", "revoke", next(k["id"] for k in cli.json("keys", "list") if k["name"] == "north"))
    assert "invalid_key" in cli.error("screen", "depot", curves("member"), **as_station)


def test_the_key_comes_from_the_environment_alone(cli):
    assert "Set FACTORSCREEN_KEY" in cli.error("jobs", "list", FACTORSCREEN_KEY=None)
    cli("jobs", "list", FACTORSCREEN_KEY=None, FACTORSCREEN_ADMIN_KEY=ADMIN_KEY)
    assert "secret" not in cli.error("jobs", "list", FACTORSCREEN_KEY="secret\nline")


def test_this_machine_is_not_reached_through_a_proxy(cli):
    cli("jobs", "list", http_proxy=f"http://127.0.0.1:{free_port()}", no_proxy="", NO_PROXY="")


@pytest.mark.parametrize(
    "url", ["localhost:8000", "http://", "http://127.0.0.1:port", "http://a:b@127.0.0.1:1"]
)
def test_a_wrong_url_is_named(cli, url):
    assert "http://HOST:PORT" in cli.error("jobs", "list", "--url", url)


def test_flags_fill_in_a_json_file_and_never_contradict_it(cli, depot, tmp_path):
    file, subject = tmp_path / "request.json", unique("2024")
    late = {"values": depot["means"], "times": [time + 10 for time in depot["times"]]}
    file.write_text(json.dumps({"series": [late, late | {"subject": subject}]}))
    flags = ("--subject", subject, "--signal=pupil_mm", "-sonset=10")
    results = cli.json("screen", "depot", file, *flags)["results"]
    assert [(r["subject"], r["decision"]) for r in results] == [(subject, "member")] * 2

    assert f"gives subject as '{subject}'" in cli.error("screen", "depot", file, "--subject=bo")
    assert "does not apply to a JSON file" in cli.error("screen", "depot", file, "-sdecimal=comma")
    file.write_text(json.dumps({"series": [late], "protocol": "dim"}))
    assert "gives protocol as 'dim'" in cli.error("screen", "depot", file, "--protocol=bright")
    file.write_text(json.dumps({"series": [None]}))
    assert "series[0]" in cli.error("screen", "depot", file, "--subject=bo")


def test_a_json_file_is_uploaded_with_flags_under_its_own_name(cli, tmp_path):
    file = tmp_path / "probes.json"
    file.write_text(json.dumps({"series": [{"values": [1, 2, 4]}]}))
    flags = ("--signal=generic", "--subject=7", "-slabel=1", "-stimes=0,0.5,1")
    dataset = cli.json("upload", file, *flags)
    assert (dataset["name"], dataset["labels"]) == ("probes.json", {"1": 1})
    file.write_text(json.dumps({"name": "own", "series": [{"values": [1, 2, 4]}]}))
    assert cli.json("upload", file, *flags)["name"] == "own"
    assert cli.json("upload", file, *flags, "--name=other")["name"] == "other"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_files_are_read_as_windows_saves_them(cli, depot, tmp_path, encoding):
    file, name = tmp_path / "saved.json", unique("copy")
    cli("export", "depot", file, "--version=1")
    file.write_text(file.read_text(), encoding)
    cli("import", name, file)
    file.write_text(json.dumps({"series": [{"values": depot["means"]}]}), encoding)
    assert "1 member" in cli("screen", name, file).stdout
