"""Records as a CSV table, and the filter by reason."""

import codecs
from contextlib import closing
from datetime import datetime

import httpx
import pytest
from sqlalchemy import make_url, update

from factorscreen.series.pupil.simulator import simulate
from factorscreen.server.screenings.export import INCOMPLETE, PAGE
from factorscreen.server.store.database import Database
from factorscreen.server.store.tables import screenings
from tests.acceptance.depot import Depot
from tests.acceptance.support import Server, as_json, create_dataset, fit, ok, refused, unique


@pytest.fixture
def depot(client, model_file):
    return Depot(client, model_file)


def ids(rows):
    return [row["id"] for row in rows]


def test_a_row_holds_what_its_record_does(depot):
    curves = [depot.curve(decision) for decision in ("retake", "member", "non_member")]
    failed = depot.screen(*curves)[-1]
    depot.settle(failed, "cleared", 'Seen, "fit".\r\nНичего.')
    row, member, retake = depot.exported()
    record = ok(depot.client.get(f"/v1/screenings/{failed['id']}"))
    for name in ("id", "model", "version", "decision", "message", "history", "outcome_note"):
        assert row[name] == str(record[name])
    for name in ("recorded_at", "created_at", "outcome_at"):
        assert datetime.fromisoformat(row[name]) == datetime.fromisoformat(record[name])
    numbers = {name: record[name] for name in ("score", "p_value")} | record["statistics"]
    numbers |= {f"change_{name}": value for name, value in record["change"].items()}
    numbers |= {name: own["value"] for name, own in record["parameters"].items()}
    assert {name: float(row[name]) if row[name] else None for name in numbers} == numbers
    assert row["reasons"].split("|") == record["reasons"]
    assert (member["reasons"], retake["decision"], retake["score"]) == ("", "retake", "")


def test_text_is_no_formula_and_the_trail_names_no_subject(depot):
    subject = unique("=cmd|é")
    (result,) = depot.screen(depot.curve(subject=subject, id="@a", visit="+1", label="-x"))
    depot.settle(result, "void", "\t=1+1")
    (row,) = depot.exported(subject=subject)
    texts = [row[name] for name in ("subject", "series_id", "visit", "label", "outcome_note")]
    assert texts == [f"'{subject}", "'@a", "'+1", "'-x", "'\t=1+1"]
    (entry,) = depot.audited("records.exported")
    assert entry["details"] == {"clock": "recorded", "one_subject": True}

    empty = depot.client.get("/v1/screenings/csv", params={"station": subject})
    assert empty.content.startswith(codecs.BOM_UTF8 + b"id,")
    assert empty.content.count(b"\n") == 1
    assert subject[-8:] not in depot.client.get("/v1/audit").text


def test_the_table_has_the_lists_filters_and_visibility(server, depot):
    gate = server.client_as("station", unique("gate"))
    own = depot.screen(depot.curve("non_member"), depot.curve(recorded_at="2020-01-01"), by=gate)
    depot.settle(depot.screen(depot.curve("non_member"), depot.curve("retake"))[0], "confirmed")
    for by in (gate, server.client_as("supervisor")):
        for filters in (
            *({}, {"case": "open"}, {"outcome": "confirmed"}, {"decision": "retake"}),
            *({"until": "2021-01-01"}, {"clock": "received"}, {"station": "another"}),
        ):
            assert ids(depot.exported(by, **filters)) == depot.listed(by, **filters)
    assert ids(depot.exported(gate)) == ids(own)
    refused(gate.get("/v1/screenings/csv?limit=5"))


def test_a_reason_matches_exactly(client, depot, rng):
    label = 'we%k "é_' + "x" * 192
    taught = [own | {"label": label} for own in as_json(simulate(rng, 40, "weak"))]
    dataset = create_dataset(client, as_json(simulate(rng, 100)) + taught)
    fit(client, dataset, depot.name, labels=["healthy"], alternatives=[label])
    ok(client.put(f"{depot.path}/active", json={"version": 2}))
    curves = depot.curve(subject="sign:weak"), depot.curve("retake"), depot.curve("non_member")
    results = depot.screen(*curves, *taught[:20])[::-1]
    reasons = {reason for result in results for reason in result["reasons"]}
    assert reasons > {"sign:weak", f"ratio:{label}"}
    for reason in (*reasons, "sign:", "weak", "SIGN:WEAK", "sign:%", "ratio:we"):
        expected = ids(result for result in results if reason in result["reasons"])
        assert depot.listed(reason=reason) == ids(depot.exported(reason=reason)) == expected
    assert depot.listed(reason="sign:weak", decision="non_member") == depot.listed(
        reason="sign:weak"
    )
    assert not depot.listed(reason="sign:weak", decision="retake")
    assert depot.listed(reason="sign:weak", clock="received") == depot.listed(reason="sign:weak")
    assert (
        float(depot.exported()[0][f"ratio:{label}"]) == results[0]["statistics"][f"ratio:{label}"]
    )


@pytest.mark.parametrize("count", [PAGE, 2 * PAGE + 1])
def test_every_record_of_several_pages_comes_once(depot, count):
    results = depot.screen(*[depot.curve(recorded_at="2020-01-01")] * count)
    assert ids(depot.exported()) == ids(results[::-1])


def test_an_export_that_fails_midway_does_not_look_complete(tmp_path, database_url, model_file):
    with Server(tmp_path, database_url, "--no-worker") as server:
        depot, received = Depot(server.admin, model_file), []
        oldest = depot.screen(*[depot.curve()] * (PAGE + 1))[0]
        with closing(Database(make_url(database_url))) as database:
            database.execute(update(screenings).filter_by(id=oldest["id"]).values(answer=b"{"))
        with (
            server.admin.stream("GET", "/v1/screenings/csv") as response,
            pytest.raises(httpx.RemoteProtocolError),
        ):
            received.extend(response.iter_bytes())
        assert b"".join(received).endswith(b"\r\n" + INCOMPLETE)
        assert server.events("request_failed")
