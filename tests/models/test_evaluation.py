from dataclasses import replace

import numpy as np
import pytest

import factorscreen as fs
from factorscreen.models.evaluation import choose_labels, evaluate
from factorscreen.series.pupil.simulator import simulate


@pytest.fixture(scope="module")
def cohort():
    return replace(simulate(np.random.default_rng(0), 100), labels=["well", "tired"] * 50)


@pytest.fixture(scope="module")
def screener(cohort):
    return fs.fit(fs.Data(cohort, "pupil_mm"), labels=["well"]).screener


def test_labels_default_to_the_cohorts_and_cases_to_all_others(screener, cohort):
    assert choose_labels(screener, cohort, None, None, ["well"]) == (["well"], ["tired"])
    with pytest.raises(fs.Refusal, match="Name it once"):
        choose_labels(screener, cohort, None, ["well"], ["well"])


@pytest.mark.parametrize(
    ("shared", "is_cohort", "warning"),
    [(3, False, "3 of the 100"), (None, True, "this dataset"), (None, False, "unknown")],
)
def test_overlap_with_the_cohort_is_warned_of(screener, cohort, shared, is_cohort, warning):
    subjects = shared and cohort.subjects[:shared]
    found = evaluate(
        screener, cohort, ["well"], ["tired"], cohort_subjects=subjects, is_cohort=is_cohort
    )
    assert found["overlapping_subjects"] == shared
    assert [warning in one for one in found["warnings"]] == [True]
