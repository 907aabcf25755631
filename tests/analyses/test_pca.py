import numpy as np
import pytest
from numpy.testing import assert_allclose

import factorscreen as fs
from factorscreen.analyses.pca import KIND
from factorscreen.series.series_set import SeriesSet
from tests.analyses.running import late_refusal, ragged, refusal, run

ROWS = np.random.default_rng(0).normal(size=(12, 4))


@pytest.mark.parametrize(
    "series",
    [ROWS, ROWS[None], ROWS[:, None], ragged(ROWS[:5], ROWS[5:])],
    ids=["curves", "one matrix", "series of length 1", "ragged matrices"],
)
def test_every_layout_of_the_same_table_gives_the_same_answer(series):
    found = run(KIND, series)
    assert_allclose(found.eigenvalues, np.linalg.eigvalsh(np.cov(ROWS.T))[::-1])
    assert_allclose(found.scores, (ROWS - ROWS.mean(axis=0)) @ found.eigenvectors, atol=1e-12)
    assert len(found.observation_series) == 12


def test_rows_and_columns_are_labelled():
    curves = run(KIND, SeriesSet.of(ROWS, np.array([0, 0.1, 0.2, 1990])))
    assert curves.variables == ["0", "0.1", "0.2", "1990"]
    stacked = run(KIND, ragged(ROWS[:2], ROWS[2:5], ids=["a", None]))
    assert stacked.series == ["a", "2"]
    assert stacked.observation_series.tolist() == [1, 1, 2, 2, 2]
    assert stacked.observation_times.tolist() == [1, 2, 1, 2, 3]


def test_fewer_components_keep_their_share_of_the_whole():
    found = run(KIND, ROWS, components=2, standardize=True)
    assert (found.rank, len(found.scree), found.scores.shape) == (4, 4, (12, 2))
    assert_allclose(found.explained, found.eigenvalues / 4)


def test_a_large_result_is_cut_short_and_says_so():
    found = run(KIND, np.random.default_rng(0).normal(size=(100_000, 20)))
    assert found.scores.shape == (100_000, 14)
    assert "14 of 20 components" in found.warnings[0]


def test_refusals():
    constant = ROWS * [1, 0, 1, 1]
    assert refusal(KIND, ROWS, components=5).code == "too_many_components"
    assert refusal(KIND, ROWS.T, components=4).code == "too_many_components"
    assert refusal(KIND, ROWS[:1]).code == "too_few_observations"
    assert refusal(KIND, np.ones((5, 3))).code == "constant_data"
    assert "'v2' does not vary" in refusal(KIND, constant[None], standardize=True).detail
    assert "at most 3 dimensions" in late_refusal(KIND, constant, components=4).detail


def test_a_variable_that_changes_late_is_not_constant():
    rows = np.zeros((500, 2))
    rows[-2:] = np.eye(2)
    assert fs.pca(rows, standardize=True).rank == 2
