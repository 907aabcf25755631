from dataclasses import replace

import numpy as np
import pytest

import factorscreen as fs
from factorscreen.errors import Refusal
from factorscreen.models.cohorts import check_cohort
from factorscreen.models.options import FitOptions
from factorscreen.series.pupil.simulator import simulate, with_blinks
from factorscreen.series.series_set import SeriesSet
from factorscreen.trees import to_json

COHORT = simulate(np.random.default_rng(0), 60, start=-1)


def fit(series, signal="pupil_mm", **options):
    return fs.fit(fs.Data(series, signal), **options)


def numbers(fitted):
    return to_json(fitted.screener, np.ndarray.tolist)


def test_a_fit_that_drops_many_curves_says_so_and_a_chosen_span_keeps_them():
    rng = np.random.default_rng(1)
    cohort = with_blinks(rng, COHORT, 0.5, between=(-0.8, -0.6), seconds=(0.4, 0.5))
    warning = fit(cohort).report.warnings[0]
    assert "30 of 60" in warning and "long_gap" in warning and "`time_range`" in warning

    chosen = fit(cohort, time_range=[0, 2.5])
    assert chosen.report.curves == 60 and not chosen.report.warnings
    assert chosen.screener.preparation.times[[0, -1]].tolist() == [0, 2.5]
    assert numbers(chosen) != numbers(fit(cohort))


@pytest.mark.parametrize("signal", ["pupil_mm", "generic"])
def test_a_ragged_cohort_says_where_it_was_cut_and_a_chosen_span_is_kept(signal):
    ragged = COHORT.values.copy()
    ragged[:25, 140:] = np.nan
    ragged = replace(COHORT, values=ragged)
    assert any("35 of 60 curves were cut short" in w for w in fit(ragged, signal).report.warnings)

    longer = fit(ragged, signal, time_range=[-5, 2.5])
    assert longer.screener.preparation.times[[0, -1]].tolist() == [-1, 2.5]
    assert longer.report.excluded_count == 25


@pytest.mark.parametrize("span", [[2, 1], [7, 9], [1, 2]])
def test_a_span_without_the_reflex_is_refused(span):
    with pytest.raises(Refusal, match="time_range"):
        fit(COHORT, time_range=span)


@pytest.mark.parametrize("promise", ["new_subjects", "same_subjects"])
def test_a_curve_under_several_names_counts_once(promise):
    names = [f"name {n}" for n in range(180)]
    thrice = replace(COHORT.take(np.tile(np.arange(60), 3)), subjects=names)
    fitted = fit(thrice, promise=promise)
    assert (fitted.report.curves, fitted.report.subjects) == (60, 60)
    assert "120 for duplicate" in fitted.report.warnings[0]
    assert numbers(fitted) == numbers(fit(COHORT, promise=promise))

    with pytest.raises(Refusal, match="there are 10"):
        fit(thrice.take(np.flatnonzero(np.arange(180) % 60 < 10)), promise=promise)


def test_names_that_share_a_curve_are_one_person():
    subjects = [*COHORT.subjects, COHORT.subjects[1]]
    assert fit(replace(COHORT.take([*range(60), 0]), subjects=subjects)).report.subjects == 59


def test_coarse_curves_may_be_equal_by_chance():
    answers = np.random.default_rng(2).integers(0, 2, (200, 6)).astype(float)
    assert fit(SeriesSet.of(answers), "generic").report.subjects == 200


def test_rows_that_a_fit_does_not_use_do_not_change_the_model():
    clock = COHORT.times + 1
    cohort = replace(COHORT, times=clock, onsets=np.ones(60))
    mixed = SeriesSet.of(
        np.vstack([cohort.values, cohort.values[:1]]),
        np.vstack([clock.repeat(60, axis=0), clock * 1.01]),
        onsets=np.ones(61),
        subjects=[*cohort.subjects, "other"],
        labels=[*cohort.labels, "unused"],
    )
    fitted = fit(mixed, labels=["healthy"])
    np.testing.assert_array_equal(fitted.screener.cohort_times, clock[0])
    assert numbers(fitted) == numbers(fit(cohort))


def test_a_large_cohort_is_checked_on_a_sample_and_refused_on_the_whole():
    data = fs.Data(simulate(np.random.default_rng(3), 1500), "pupil_mm")
    check_cohort(data, FitOptions(false_alarm_rate=1 / 1400))
    with pytest.raises(Refusal, match="there are 1500"):
        check_cohort(data, FitOptions(false_alarm_rate=1 / 1600))
