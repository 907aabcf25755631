"""The quick forms of the fit's sums, against their definitions."""

import numpy as np
import pytest

from factorscreen.methods.class_model import RuleOptions
from factorscreen.methods.class_model.cohort import assign_folds
from factorscreen.methods.class_model.moments import BLOCK_ROWS, NO_FOLD, FoldMoments, Moments
from factorscreen.methods.class_model.prototypes import _views
from factorscreen.methods.class_model.published import fit_published, hold_out_published
from factorscreen.methods.class_model.sittings import Sittings
from tests.methods.class_model.cohorts import cohort_of


@pytest.mark.parametrize("shape", [(4 * BLOCK_ROWS, 5), (30, BLOCK_ROWS + 1)])
def test_a_folds_moments_are_those_of_the_other_rows(shape: tuple[int, int]) -> None:
    rng = np.random.default_rng(0)
    table, numbers = 1e6 + rng.standard_normal(shape), rng.integers(3, size=shape[0])
    moments = FoldMoments(table.__getitem__, [np.flatnonzero(numbers == k) for k in range(4)])
    for fold in (NO_FOLD, 0, 3):
        own, rest = moments.without(fold), table[numbers != fold]
        np.testing.assert_allclose(own.scatter() / (own.count - 1), np.cov(rest.T), atol=1e-9)


def test_blocks_of_deviations_keep_each_subject_whole() -> None:
    rng = np.random.default_rng(0)
    counts = [*rng.integers(1, 9, 300), 2 * BLOCK_ROWS + 1, 1, 3]
    subjects = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    curves, chosen = rng.standard_normal((len(subjects), 3)), subjects % 5 != 1
    days = np.arange(len(curves))
    sittings = Sittings(cohort_of(curves, subjects, sittings=days), np.ones(len(curves), bool))
    people = [curves[subjects == one] for one in np.unique(subjects[chosen])]
    expected = np.vstack([own - own.mean(axis=0) for own in people])
    found = np.vstack(list(sittings.deviations(curves.__getitem__, chosen)))
    np.testing.assert_allclose(found.T @ found, expected.T @ expected)
    assert sittings.repeats(chosen) == len(expected) - len(people)


@pytest.mark.parametrize(("points", "last_spread"), [(12, 1), (12, 0), (101, 1)])
def test_held_out_statistics_are_those_of_the_published_fit(points: int, last_spread: int) -> None:
    rng = np.random.default_rng(0)
    curves = rng.standard_normal((200, points)) + 2 * rng.standard_normal((200, 1))
    curves[:, -1] *= last_spread
    cohort = cohort_of(curves)
    held = assign_folds([cohort])[0] == 0
    model = fit_published(Moments.of(curves, np.flatnonzero(~held)), 1, "principal_axis")
    statistics = hold_out_published(cohort, RuleOptions(), 1)[0]
    np.testing.assert_allclose(statistics[held], model.measure(curves[held])[0], atol=1e-7)


def test_roughness_is_the_mean_squared_change_at_any_level() -> None:
    curves = 1e8 + np.random.default_rng(0).standard_normal((5, 2, 20)).cumsum(axis=2)
    changes = [np.square(curves[..., k:] - curves[..., :-k]).mean(axis=2) for k in (1, 2, 4, 8)]
    roughness = _views(curves.reshape(5, -1), np.ones(2), 0.1)[1]
    np.testing.assert_allclose(roughness, np.log(np.hstack(changes) + 0.1), atol=1e-12)
