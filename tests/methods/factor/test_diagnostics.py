import numpy as np
import pytest
from numpy.testing import assert_allclose

from factorscreen.methods.factor.diagnostics import invert, sampling_adequacy, sphericity
from factorscreen.methods.factor.parallel import parallel_analysis


def correlate(rows):
    return np.corrcoef(rows, rowvar=False)


def inverse_of(matrix):
    return invert(*np.linalg.eigh(matrix))


def test_kmo_of_equal_correlations_has_a_closed_form():
    matrix = np.full((6, 6), 0.5) + 0.5 * np.eye(6)
    partial = 0.5 / (1 + 4 * 0.5)
    overall, each = sampling_adequacy(matrix, inverse_of(matrix))
    assert_allclose([overall, *each], 0.25 / (0.25 + partial**2))
    assert sampling_adequacy(np.eye(3), inverse_of(np.eye(3)))[0] is None


def test_bartlett_rejects_uncorrelated_data_at_its_level():
    rng = np.random.default_rng(0)
    tests = [sphericity(inverse_of(correlate(rng.normal(size=(40, 6)))), 40) for _ in range(2_000)]
    assert 0.035 < np.mean([test.p_value < 0.05 for test in tests]) < 0.065


def test_a_singular_matrix_has_no_inverse():
    assert inverse_of(correlate(np.random.default_rng(0).normal(size=(5, 8)))) is None


@pytest.mark.parametrize(("count", "reduced"), [(50, False), (50, True), (6, False)])
def test_thresholds_are_those_of_real_random_data(count, reduced):
    rng = np.random.default_rng(1)
    matrices = np.array([correlate(rng.normal(size=(count, 10))) for _ in range(1_000)])
    if reduced:
        matrices[:, range(10), range(10)] -= 1 / np.linalg.inv(matrices)[:, range(10), range(10)]
    expected = np.quantile(np.linalg.eigvalsh(matrices)[:, ::-1], 0.95, axis=0)
    found = parallel_analysis(np.eye(10), count, reduced).thresholds
    assert_allclose(found, expected, rtol=0.06, atol=0.05)


@pytest.mark.parametrize("factors", [1, 3, 5])
def test_parallel_analysis_finds_the_true_count(factors):
    rng = np.random.default_rng(factors)
    rows = rng.normal(size=(300, factors)) @ rng.normal(size=(factors, 24))
    rows += rng.normal(size=rows.shape)
    assert parallel_analysis(correlate(rows), 300, reduced=True).factors == factors
