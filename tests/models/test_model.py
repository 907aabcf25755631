import inspect
import pickle
from functools import reduce
from operator import getitem

import numpy as np
import orjson
import pandas as pd
import polars as pl
import pytest

import factorscreen as fs
from factorscreen.models.effects import SAMPLE_CURVES
from factorscreen.series.preparation import Preparation
from factorscreen.series.pupil.simulator import draw_people, record, simulate, visit
from factorscreen.series.series_set import SeriesSet

COHORT = simulate(np.random.default_rng(0), 100)
CURVES, TIMES = COHORT.values[..., 0], COHORT.times[0]
NEW = np.stack([CURVES[0], CURVES[1] / 3, np.where(TIMES > 1, np.nan, CURVES[2])])


@pytest.fixture(scope="module")
def model():
    return fs.fit(CURVES, signal="pupil_mm", times=TIMES)


def test_results_read_alike_by_column_by_curve_and_as_a_table(model):
    results = model.screen(NEW, ids=["a", "b", "c"])
    assert results.decision.tolist() == ["member", "non_member", "retake"]
    for table in (results.to_polars(), results.to_pandas()):
        assert list(table["series_id"]) == ["a", "b", "c"]
        assert list(table["decision"]) == [one.decision for one in results]
        assert list(table["chi2_u"])[:2] == [one.chi2_u for one in results[:2]]
    assert results[1].p_value == results.p_value[1] <= 0.05
    assert results[-1].p_value is None and np.isnan(results.chi2_f[2])
    assert all(one.model_fields_set == set(type(one).model_fields) for one in results)
    assert results.reasons[2] == results[2].reasons != []
    assert model.screen(NEW[1]).chi2_f == pytest.approx(results.chi2_f[1])


def test_it_prints_briefly_and_keeps_names_as_text(model):
    results = model.screen(NEW, subjects=["<b>x</b>"] * 3)
    assert "1 member, 1 non_member, 1 retake" in repr(results)
    assert "&lt;b&gt;" in results._repr_html_() and "<b>x" not in results._repr_html_()
    assert "100 subjects" in repr(model) and len(repr(model)) < 3000
    assert "false_alarm_rate" in inspect.signature(fs.fit).parameters


def test_a_saved_or_pickled_model_gives_the_same_numbers(model, tmp_path):
    model.save(tmp_path / "depot.json")
    for copy in (fs.load(tmp_path / "depot.json"), pickle.loads(pickle.dumps(model))):
        assert list(copy.screen(NEW)) == list(model.screen(NEW))


@pytest.mark.parametrize("content", [b"", b"time,pupil", b'{"format": "other"}'])
def test_another_file_is_refused_by_name(content, tmp_path):
    (tmp_path / "other.json").write_bytes(content)
    with pytest.raises(fs.Refusal, match=r"other\.json is not a model file"):
        fs.load(tmp_path / "other.json")


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ({"false_alarm_rate": 2}, "invalid_request", "false_alarm_rate"),
        ({"factros": 2}, "invalid_request", "factros"),
        ({"false_alarm_rate": 0.001}, "too_few_subjects", "999"),
        ({"signal": None}, "signal_required", "`signal`"),
        ({"times": None}, "times_required", "`times`"),
    ],
)
def test_a_refusal_names_its_cause(options, code, words):
    with pytest.raises(fs.Refusal, match=words) as refusal:
        fs.fit(CURVES, **{"signal": "pupil_mm", "times": TIMES} | options)
    assert refusal.value.code == code


def test_options_may_be_numpy_values():
    model = fs.fit(CURVES, signal="pupil_mm", times=TIMES, factors=np.int64(2), time_range=(0, 2))
    assert model.loadings.shape == (101, 2)


def test_a_person_is_compared_with_their_baselines(model):
    rng = np.random.default_rng(1)
    people = draw_people(rng, 40)
    first, again, third = (record(rng, visit(rng, people)) for _ in range(3))
    cohort = SeriesSet.of(
        np.vstack([first.values, again.values]),
        TIMES,
        subjects=2 * first.subjects,
        labels=["first"] * 40 + ["again"] * 40,
    )
    personal = fs.fit(fs.Data(cohort, "pupil_mm"), labels=["again"], baseline_label="first")
    assert personal.screen(fs.Data(third)).reasons == [["no_baseline"]] * 40
    results = personal.screen(fs.Data(third), baselines=fs.Data(first.take(range(39))))
    assert results.decision[-1] == "retake" and np.mean(results.decision == "member") > 0.8
    unnamed = personal.screen(third.values, subjects=third.subjects, baselines=first.values)
    np.testing.assert_allclose(unnamed.p_value[:39], results.p_value[:39])
    with pytest.raises(fs.Refusal, match="baseline_label"):
        model.screen(NEW, baselines=fs.Data(first))


def test_a_fit_prepares_its_cohort_once(monkeypatch):
    sizes, apply = [], Preparation.apply

    def counted(self, series, **options):
        sizes.append(len(series))
        return apply(self, series, **options)

    monkeypatch.setattr(Preparation, "apply", counted)
    cohort = fs.Data(simulate(np.random.default_rng(2), 400), "pupil_mm")
    report = fs.fit(cohort).report
    assert sizes == [400, 4 * SAMPLE_CURVES]  # and a sample, as it is and under each effect
    published = fs.fit(cohort, rule="published", factors=report.factors).report
    assert report.published_rule_rejects == published.false_alarm_rate


@pytest.mark.parametrize(
    "path",
    [
        "preparation tuning padding",
        "model profile traits memory",
        "model profile curves guard",
        "format_version",
    ],
)
def test_no_default_stands_in_for_what_a_file_lacks(model, tmp_path, path):
    file = orjson.loads(model.to_file().model_dump_json())
    *parents, name = path.split()
    del reduce(getitem, parents, file["screener"])[name]
    (tmp_path / "edited.json").write_bytes(orjson.dumps(file))
    with pytest.raises(fs.Refusal) as refusal:
        fs.load(tmp_path / "edited.json")
    assert refusal.value.code == "invalid_model"


def test_times_may_be_durations_and_no_option_may_be_nan(model):
    durations = (TIMES * 1e9).round().astype("m8[ns]")
    for times in (durations, pd.TimedeltaIndex(durations), pl.Series(durations)):
        np.testing.assert_allclose(
            model.screen(NEW, times=times).p_value, model.screen(NEW).p_value
        )
    for fields in (
        {"onset": np.nan},
        {"times": pd.date_range("2027", periods=155)},
        {"rate": object()},
    ):
        with pytest.raises(fs.Refusal):
            model.screen(NEW, **fields)


def test_verdicts_are_chosen_by_a_mask(model):
    results = model.screen(NEW)
    assert [one.decision for one in results[results.decision != "member"]] == [
        "non_member",
        "retake",
    ]
