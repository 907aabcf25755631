import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from factorscreen.errors import Refusal
from factorscreen.methods.pca import principal_components


@given(st.integers(0, 2**32), st.integers(2, 30), st.integers(1, 30), st.booleans())
def test_components_diagonalise_the_matrix_and_restore_the_data(seed, count, width, standardize):
    rng = np.random.default_rng(seed)
    rows = rng.normal(5, rng.uniform(0.1, 10, width), (count, width))
    pca = principal_components(rows, standardize=standardize)
    matrix = np.atleast_2d((np.corrcoef if standardize else np.cov)(rows, rowvar=False))
    assert len(pca.scree) == min(count - 1, width)
    assert_allclose(pca.loadings @ pca.loadings.T, matrix, atol=1e-9)
    assert_allclose(pca.eigenvectors.T @ pca.eigenvectors, np.eye(len(pca.scree)), atol=1e-9)
    assert_allclose(pca.scores @ pca.eigenvectors.T * pca.scales + pca.means, rows, atol=1e-8)
    assert_allclose(pca.observation_contributions.sum(axis=0), 1)
    assert_allclose(
        pca.correlations, np.corrcoef(rows, pca.scores, rowvar=False)[:width, width:], atol=1e-8
    )


@pytest.mark.parametrize("shape", [(200, 6), (7, 200)])
def test_small_eigenvalues_keep_their_digits(shape):
    rng = np.random.default_rng(0)
    left = rng.normal(size=(shape[0], 6))
    left = np.linalg.qr(left - left.mean(axis=0)).Q
    right = np.linalg.qr(rng.normal(size=(shape[1], 6))).Q
    sizes = np.logspace(0, -6, 6)
    pca = principal_components(left * sizes @ right.T)
    assert_allclose(pca.scree * (shape[0] - 1), sizes**2, rtol=1e-8)


@pytest.mark.parametrize("standardize", [False, True])
def test_a_huge_offset_changes_nothing(standardize):
    rows = np.random.default_rng(1).integers(-99, 99, (5_000, 4)) / 128
    near, far = (principal_components(rows + at, standardize=standardize) for at in (0, 1e12))
    assert_allclose(far.scree, near.scree, rtol=1e-12)
    assert_allclose(far.scores, near.scores, atol=1e-10)


@pytest.mark.parametrize("offset", [0, 1e12])
def test_shifted_sines_have_rank_two(offset):
    rows = np.sin(0.3 * np.arange(60) + np.arange(40)[:, None]) + offset
    assert len(principal_components(rows).scree) == 2


def test_a_constant_has_no_loading_and_cannot_be_standardised():
    rows = np.random.default_rng(2).normal(size=(30, 3))
    rows[:, 1] = 0.1
    pca = principal_components(rows)
    assert_allclose(pca.loadings[1], [0, 0], atol=1e-14)
    assert np.isnan(pca.correlations[1]).all()
    rows[0, 1] = np.nextafter(0.1, 1)
    with pytest.raises(Refusal, match="'b' does not vary"):
        principal_components(rows, standardize=True, names="abc")
