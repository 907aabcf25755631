import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import factorscreen as fs
from factorscreen.analyses.kinds import KINDS
from factorscreen.client.encoding import compact_body
from factorscreen.errors import Forbidden, NotFound, Unauthenticated
from factorscreen.series.pupil.simulator import simulate
from factorscreen.series.series_set import SeriesSet
from tests.acceptance.support import ADMIN_KEY, unique
from tests.api.proxy import proxy

MANUAL = Path(__file__).parents[2] / "docs" / "client.md"


def test_the_server_decides_as_the_library_does(api, healthy, fitted):
    series = simulate(np.random.default_rng(2), 5, "weak")
    curves, times = series.values[..., 0].copy(), series.times[0]
    curves[0, 40] = np.nan
    expected = fs.fit(healthy).screen(curves).p_value
    table = pl.DataFrame(curves, [str(time) for time in times], orient="row")
    for data in (curves, table, fs.Data(SeriesSet.of(curves, times))):
        answer = api.screen(fitted.name, data)
        assert [r.p_value for r in answer.results] == pytest.approx(expected, abs=1e-9)
    assert api.record(answer.results[0].id).series.values[40] is None
    exported = api.export_model(fitted.name)
    assert exported.screen(curves).p_value == pytest.approx(expected, abs=1e-9)

    with pytest.raises(fs.Refusal) as local:
        exported.screen(curves[:, 1:], signal="generic")
    with pytest.raises(fs.Refusal) as remote:
        api.screen(fitted.name, curves[:, 1:], signal="generic")
    assert (remote.type, remote.value.args) == (local.type, local.value.args)


def test_a_model_is_imported_activated_tried_and_deleted(api, dataset, fitted, tmp_path):
    name, file = unique("copy"), tmp_path / "model.json"
    api.download_model(fitted.name, file)
    assert api.import_model(name, file).limits == fitted.limits
    assert api.import_model(name, fs.load(file)).version == 2
    assert api.activate(name, 2).active_version == api.version(name).version == 2
    assert [one.version for one in api.versions(name)] == [2, 1]
    assert next(api.models()) == api.model(name)
    assert len(api.simulate(name, count=3).series) == 3
    assert api.drift(name).stations == []

    seen = []
    evaluation = api.evaluate(name, dataset.name, version=1, timeout=120, progress=seen.append)
    assert (evaluation.version, seen[-1].status) == (1, "succeeded")
    assert api.job(seen[-1].id) == next(api.jobs(status="succeeded"))
    assert evaluation.id in [one.id for one in api.evaluations(dataset_id=dataset.id)]
    api.delete_evaluation(evaluation.id)
    api.delete_model(name)
    for gone in (lambda: api.model(name), lambda: api.evaluation(evaluation.id)):
        with pytest.raises(NotFound):
            gone()


def test_an_analysis_has_the_class_of_the_library(api, tmp_path):
    values = np.random.default_rng(3).normal(size=(30, 4))
    dataset = api.upload(values, signal="generic", layout="long")
    pca = api.analyse("pca", dataset, components=np.int64(2))
    assert isinstance(pca, KINDS["pca"].findings)
    assert pca.scores.shape == (30, 2)
    (header,) = api.analyses(dataset_id=dataset.id)
    api.download_analysis("pca", header.id, tmp_path / "pca.npz")
    assert np.array_equal(np.load(tmp_path / "pca.npz")["scores"], pca.scores)
    api.delete_analysis("pca", header.id)
    assert list(api.analyses(dataset_id=dataset.id)) == []
    api.delete_dataset(dataset)
    assert dataset.id not in [one.id for one in api.datasets()]


def test_a_job_can_time_out_and_be_cancelled(api):
    noise = api.upload(np.random.default_rng(6).normal(size=(1500, 1000)), signal="generic")
    job = api.submit(
        "fit", noise, name=unique("slow"), factors=100, extraction="maximum_likelihood"
    )
    with pytest.raises(TimeoutError, match=job.id):
        api.wait(job.id, timeout=0)
    assert api.cancel(job.id).status == "cancelled"
    with pytest.raises(fs.JobFailed, match="cancelled"):
        api.result(job.id)


def test_baselines_are_enrolled_and_withdrawn(api):
    series = simulate(np.random.default_rng(4), 80)
    names = {"subjects": [f"p{n // 2}" for n in range(80)], "labels": ["before", "after"] * 40}
    data, name = fs.Data(replace(series, **names), "pupil_mm"), unique("personal")
    api.import_model(name, fs.fit(data, labels=["after"], baseline_label="before"))
    baseline = api.enrol(name, "a/b", series.values[:2, :, 0])
    assert api.baseline(name, "a/b") == baseline
    (result,) = api.screen(name, series.values[:1, :, 0], subject="a/b").results
    assert result.baseline_id == baseline.id
    api.withdraw_baseline(name, "a/b")
    with pytest.raises(NotFound):
        api.baseline(name, "a/b")


def test_a_station_screens_and_pages_through_its_records(api, server, fitted, monkeypatch):
    monkeypatch.setattr("factorscreen.client.connection.MAX_PAGE", 2)
    key, subject = api.create_key(unique("gate"), "station"), unique("ann")
    with fs.Client(server.url, key.key) as station:
        assert station.caller().role == "station"
        answer = station.screen(fitted.name, np.zeros((5, len(fitted.times))), subject=subject)
        ids = [result.id for result in reversed(answer.results)]
        assert [record.id for record in station.records()] == ids
        assert [record.id for record in station.records(limit=3)] == ids[:3]
        assert station.retakes().items[0].retakes == 5
        with pytest.raises(Forbidden):
            station.model(fitted.name)
        with pytest.raises(fs.Refusal, match="Give `signal`"):
            station.screen(fitted.name, pl.DataFrame({"time": [0.0], "size": [5.0]}))
        api.revoke_key(key.id)
        assert next(api.keys()).revoked_at
    assert api.erase(subject).screenings == 5


def test_an_open_case_is_found_and_settled(api, fitted, rng):
    subject = unique("ann")
    curve = simulate(rng, 1, "pinpoint").values[..., 0]
    (failed,) = api.screen(fitted.name, curve, subject=subject).results
    (case,) = api.records(subject=subject, case="open")
    settled = api.set_outcome(case.id, "confirmed", note="Sent home.")
    assert (settled.id, settled.outcome_note) == (failed.id, "Sent home.")
    assert list(api.records(subject=subject, outcome="confirmed", clock="received")) == [settled]


def test_the_key_is_never_shown(server):
    with fs.Client(server.url, "secret") as client:
        with pytest.raises(Unauthenticated) as refusal:
            client.caller()
        assert "secret" not in repr([client, refusal.value, vars(client)])
    for url, key in ((server.url, "secret\nline"), (server.url.replace("//", "//a:secret@"), "")):
        with pytest.raises(fs.Refusal) as refusal:
            fs.Client(url, key)
        assert "secret" not in repr(refusal.value)


@pytest.mark.parametrize("names_prefix", [True, False])
def test_it_works_behind_a_path_prefix(server, dataset, names_prefix):
    with proxy(server, names_prefix) as url, fs.Client(url, ADMIN_KEY) as client:
        assert client.fit(name := unique("v1 é"), dataset).name == name


@pytest.mark.parametrize(
    ("extras", "start"),
    [
        ({}, b"\x93NUM"),
        ({"onsets": np.full(500, 1.5)}, b"\x93NUM"),
        ({"ids": [f"{n:03}" for n in range(500)], "labels": ["pre"] * 500}, b"PAR1"),
        ({"subjects": [f"s{n // 2}" for n in range(500)]}, b"PAR1"),
        ({"eyes": ["left"] * 500, "onsets": np.arange(500.0)}, b""),
    ],
)
def test_large_series_travel_compactly_where_nothing_is_lost(api, monkeypatch, extras, start):
    values, times = np.random.default_rng(5).normal(5, size=(500, 200)), np.arange(200) / 30
    values[3, -1] = np.nan
    data = fs.Data(SeriesSet.of(values, times, **extras), "pupil_mm")
    assert ("files" in compact_body(data)) == (start == b"\x93NUM")
    monkeypatch.setattr("factorscreen.client.encoding.LARGE_NAMED_VALUES", values.size)
    files = compact_body(data).get("files")
    assert (files["file"][1].read(4) if files else b"") == start
    stored = list(api.series(api.upload(data)))
    assert np.array_equal(np.array([s.values for s in stored], float), values, equal_nan=True)
    assert stored[7].times == times.tolist()
    for field, sent in extras.items():
        assert [getattr(one, field[:-1]) for one in stored] == list(sent)


def test_the_manual_runs_and_loads_nothing_of_the_server(server, healthy, tmp_path):
    series = healthy.series
    rows = [["subject", *series.times[0]], *([n, *v] for n, v in enumerate(series.values[..., 0]))]
    for name in ("cohort.csv", "shift.csv"):
        (tmp_path / name).write_text("\n".join(",".join(map(str, row)) for row in rows))
    code = "".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    printed = subprocess.check_output(
        [sys.executable, "-c", f"{code}import sys; print(*sys.modules)"],
        env=server.environment | {"FACTORSCREEN_URL": server.url, "FACTORSCREEN_KEY": ADMIN_KEY},
        cwd=tmp_path,
        text=True,
    ).split()
    assert "member" in printed
    assert not {"dbos", "fastapi", "sqlalchemy"} & set(printed)
    assert all(f"`{name}`" in MANUAL.read_text() for name in dir(fs.Client) if name[0] != "_")
