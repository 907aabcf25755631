from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from factorscreen.methods.lagged_pca.components import Design, lagged_components
from factorscreen.methods.lagged_pca.moments import Centring, gather
from factorscreen.methods.lagged_pca.spectrum import decompose

CLASSES = np.array([0, 1, 0, 1, 1, 2])
seeds = st.integers(0, 2**32)


def some_cube(seed, shape=(6, 20, 3)):
    rng = np.random.default_rng(seed)
    return rng.normal(size=shape).cumsum(axis=1) + rng.normal(0, 3, (shape[0], 1, shape[2]))


def by_the_paper(cube, lag, variation, adjusted, by_time, by_series):
    """Equations 1 to 17, term by term."""
    count, length, width = cube.shape
    pairs, everyone = np.arange(length - lag), np.arange(count)

    def mean(rows, shift):
        times = pairs if adjusted or variation == "between" else np.arange(length)
        shift = shift if len(times) < length else 0
        weights = np.outer(by_series[rows], by_time[times])
        return np.tensordot(weights, cube[rows][:, times + shift], 2) / weights.sum()

    total = np.zeros((width, width))
    for s, t in product(everyone, pairs):
        rows = {"within": [s], "class": everyone[CLASSES[s] == CLASSES]}.get(variation, everyone)
        early, late = cube[s, t], cube[s, t + lag]
        if variation == "between":
            early, late = mean([s], 0), mean([s], lag)
        total += by_series[s] * by_time[t] * np.outer(early - mean(rows, 0), late - mean(rows, lag))
    return total / by_series.sum() / by_time.sum()


@given(
    seeds,
    st.integers(0, 19),
    st.sampled_from(["total", "within", "class", "between"]),
    st.booleans(),
    st.booleans(),
)
def test_the_matrix_is_the_papers(seed, lag, variation, adjusted, weighted):
    cube, rng = some_cube(seed), np.random.default_rng(seed)
    weights = [rng.uniform(0.1, 2, n) if weighted else np.ones(n) for n in (20, 6)]
    design = Design(lag, Centring(variation, adjusted, CLASSES), *(weights if weighted else ()))
    found = lagged_components(cube, design)
    lagged, plain = (by_the_paper(cube, k, variation, adjusted, *weights) for k in (lag, 0))
    assert_allclose(found.covariance, lagged, atol=1e-10)
    deviations = np.sqrt(np.diag(plain))
    assert_allclose(found.matrix, lagged / np.outer(deviations, deviations), atol=1e-10)


@given(seeds, st.integers(0, 10))
def test_total_is_within_plus_between(seed, lag):
    moments = gather(some_cube(seed), lag, 1, time_weights=np.linspace(1, 2, 20))
    total, within, between = (
        moments.covariance(lag, Centring(variation, lag_adjusted=True))
        for variation in ("total", "within", "between")
    )
    assert_allclose(total, within + between, atol=1e-10)


@pytest.mark.parametrize("raw", [False, True])
@pytest.mark.parametrize("left", [False, True])
def test_scores_and_circles_over_many_blocks(raw, left):
    cube = some_cube(0, (70, 500, 4)) * [1, 10, 0.1, 3]
    found = lagged_components(cube, Design(lag=2, raw=raw, left=left))
    vectors = found.spectrum.vectors
    matrix = found.matrix.T if left else found.matrix
    assert_allclose(matrix @ vectors, vectors * found.spectrum.eigenvalues, atol=1e-10)
    data = cube if raw else (cube - cube.mean(axis=(0, 1))) / cube.std(axis=(0, 1))
    assert_allclose(found.scores, data @ vectors, atol=1e-9)
    both = np.concatenate([cube, found.scores], axis=2)
    assert_allclose(found.pearson, np.corrcoef(both.reshape(-1, 8).T)[:4, 4:], atol=1e-10)
    changes = (both[:, 2:] - both[:, :-2]).reshape(-1, 8)
    changes /= np.linalg.norm(changes, axis=0)
    assert_allclose(found.moran, (changes.T @ changes)[:4, 4:], atol=1e-10)


def test_the_scan_equals_an_analysis_at_each_lag():
    cube, centring = some_cube(1), Centring("within", lag_adjusted=True)
    scanned = lagged_components(cube, Design(1, centring, max_lag=6))
    for lag in range(1, 7):
        alone = lagged_components(cube, Design(lag, centring))
        assert_allclose(scanned.scan_eigenvalues[lag - 1], alone.spectrum.eigenvalues, atol=1e-12)
        assert_allclose(scanned.scan_autocorrelations[lag - 1], np.diag(alone.matrix))


def test_a_series_without_weight_is_as_good_as_absent():
    cube, weights = some_cube(2), np.array([1, 1, 1, 1, 1, 0.0])
    weighed = lagged_components(cube, Design(1, Centring("class", classes=CLASSES), None, weights))
    without = lagged_components(cube[:5], Design(1, Centring("class", classes=CLASSES[:5])))
    assert_allclose(weighed.scores[:5], without.scores, atol=1e-10)
    assert_allclose(weighed.moran, without.moran, atol=1e-10)


@pytest.mark.parametrize("variation", ["total", "within", "between"])
def test_a_huge_offset_changes_nothing(variation):
    cube = np.round(some_cube(3) * 64) / 256
    near, far = (lagged_components(cube + at, Design(1, Centring(variation))) for at in (0, 1e12))
    assert_allclose(far.matrix, near.matrix, atol=1e-12)
    assert_allclose(far.scores, near.scores, atol=1e-10)


def test_within_variation_ignores_how_far_apart_the_series_lie():
    cube, design = np.round(some_cube(4) * 64) / 256, Design(1, Centring("within"))
    apart = lagged_components(cube + 1e11 * np.arange(6)[:, None, None], design)
    assert_allclose(apart.loadings, lagged_components(cube, design).loadings, atol=1e-10)


def test_a_complex_pair_gets_an_orthonormal_basis_of_its_plane():
    basis = np.random.default_rng(0).normal(size=(4, 4))
    core = np.array([[0.5, -0.4, 0, 0], [0.4, 0.5, 0, 0], [0, 0, 0.9, 0], [0, 0, 0, -0.7]])
    spectrum = decompose(basis @ core @ np.linalg.inv(basis), 4)
    assert_allclose(spectrum.roots, [0.9, 0.5 + 0.4j, 0.5 - 0.4j, -0.7])
    assert_allclose(spectrum.eigenvalues, [0.9, 0.5, 0.5, 0])
    plane = spectrum.vectors[:, 1:3]
    assert_allclose(plane.T @ plane, np.eye(2), atol=1e-12)
    assert_allclose(plane @ plane.T @ basis[:, :2], basis[:, :2], atol=1e-10)


@pytest.mark.parametrize("length", [100, 2_000])
def test_walks_and_trends_persist_and_stationary_series_do_not(length):
    noise = np.random.default_rng(5).normal(size=(8, length + 1, 4))
    moving_average = noise[:, 1:, 1] + noise[:, :-1, 1] + 9 * np.arange(8)[:, None]
    trend = noise[:, 1:, 3] + np.linspace(0, 20, length)
    cube = np.stack([noise[:, 1:, 0], moving_average, noise[:, 1:, 2].cumsum(1), trend], axis=2)
    assert lagged_components(cube, Design()).persistent.tolist() == [False, False, True, True]
