import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from factorscreen.arrays import ignore_progress
from factorscreen.errors import Refusal
from factorscreen.methods.ssa import lanczos, search
from factorscreen.methods.ssa.decomposition import decompose
from factorscreen.methods.ssa.fourier import Fourier
from factorscreen.methods.ssa.reconstruction import elementary_series
from factorscreen.methods.ssa.search import Search
from factorscreen.methods.ssa.trajectory import ShortGram, Trajectory


def shaped(name, length, rng):
    t, noise = np.arange(length), rng.normal(size=length)
    return {
        "noise": noise,
        "walk": noise.cumsum(),
        "steep trend": 1e4 * t + np.sin(t / 3) + 0.1 * noise,
        "faint noise": np.sin(t / 3) + 1e-7 * noise,
        "zero-stuffed": noise * (t % 2),
        "silent end": noise * (t < length // 3),
        "equal sines": sum(np.sin(2 * np.pi * t / period) for period in (4, 5, 10, 20, 25)),
        "loud ends": noise * np.where(np.minimum(t, t[::-1]) < 5, 1e6, 1),
        "growth": np.exp(20 * t / length) + noise,
        "impulse": 1.0 * (t == length // 2),
    }[name]


def assert_leading_triples(series, window, triples, count):
    matrix = Trajectory(series, window).matrix()
    exact = np.linalg.svd(matrix, compute_uv=False)
    rounding = 1e-13 * exact[0]
    expected = exact[:count][exact[:count] > 10 * rounding]
    assert_allclose(triples.values, expected, rtol=1e-9, atol=rounding)
    for product, other in (
        (triples.left @ matrix, triples.right),
        (triples.right @ matrix.T, triples.left),
    ):
        errors = np.linalg.norm(product - triples.values[:, None] * other, axis=1)
        assert (errors <= 1e-8 * expected + 1e-9 * exact[0]).all()
        assert_allclose(other @ other.T, np.eye(len(other)), atol=1e-7)


@pytest.mark.parametrize("window", [100, 500, 600, 601, 700])
@pytest.mark.parametrize(
    "name",
    [
        "noise",
        "walk",
        "steep trend",
        "faint noise",
        "zero-stuffed",
        "silent end",
        "equal sines",
        "loud ends",
        "growth",
        "impulse",
    ],
)
def test_every_route_agrees_with_a_dense_svd(name, window):
    series = shaped(name, 1200 - (name == "equal sines"), np.random.default_rng(1))[None]
    assert_leading_triples(series, window, decompose(series, window, 12).triples, 12)


@given(
    st.integers(0, 999), st.integers(1, 3), st.integers(3, 120), st.floats(0, 1), st.integers(1, 30)
)
def test_lanczos_agrees_with_a_dense_svd_at_any_shape(seed, channels, length, share, count):
    series = np.random.default_rng(seed).normal(size=(channels, length))
    window = 2 + int(share * (length - 3))
    trajectory = Trajectory(series, window)
    count = min(count, window, trajectory.columns)
    found = Search(trajectory, count, 1e-12, ignore_progress).complete(trajectory.no_triples())
    assert_leading_triples(series, window, found, count)


@pytest.mark.parametrize("window", [500, 600, 700])
def test_a_full_basis_restarts(monkeypatch, window):
    monkeypatch.setattr(lanczos, "BASIS_CELLS", 0)
    series = np.random.default_rng(2).normal(size=(1, 1200))
    assert_leading_triples(series, window, decompose(series, window, 8).triples, 8)


@given(st.integers(0, 999), st.integers(1, 3), st.integers(3, 60), st.floats(0, 1))
def test_all_components_add_up_to_the_series(seed, channels, length, share):
    series = np.random.default_rng(seed).normal(size=(channels, length))
    parts = decompose(series, 2 + int(share * (length - 3)), length)
    assert_allclose(elementary_series(parts).sum(axis=0), series, atol=1e-11)
    assert_allclose(parts.explained.sum(), 1)


@pytest.mark.parametrize("length", [8192, 10_001, 12_287, 12_288, 16_875])
def test_the_folded_transform_convolves(length):
    first, second = np.random.default_rng(3).normal(size=(2, length // 2))
    fourier, expected = Fourier(length), np.convolve(first, second)
    product = fourier.forward(first) * fourier.forward(second)
    assert_allclose(fourier.inverse(product, len(expected)), expected, atol=1e-10)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("window", [2, 33, 4097, 5000])
def test_the_short_gram_product_is_the_long_one(channels, window):
    rng = np.random.default_rng(6)
    trajectory = Trajectory(rng.normal(1, size=(channels, 12_000)), window)
    left = rng.normal(size=window)
    expected = sum(np.correlate(row, np.correlate(row, left)) for row in trajectory.series)
    rounding = 1e-13 * np.abs(expected).max()
    assert_allclose(ShortGram(trajectory).times(left), expected, rtol=0, atol=rounding)


@pytest.mark.parametrize("level", [0, 1e4, 1e7, 1e12])
@pytest.mark.parametrize(
    ("length", "window"), [(200, 50), (3000, 200), (20_000, 10_000), (20_000, 7000)]
)
def test_a_sine_has_rank_two_and_its_level_one_more(level, length, window):
    series = level + np.sin(np.arange(length) / 2.7)[None]
    assert len(decompose(series, window, 20).triples) == (3 if level else 2)


@pytest.mark.parametrize("window", [30, 150])
def test_a_level_of_1e12_leaves_the_small_components_accurate(window):
    deviations = np.random.default_rng(4).integers(-64, 64, size=(1, 300)) / 64
    matrix = Trajectory(deviations, window).matrix()
    matrix = matrix - matrix.mean(axis=0)
    expected = np.linalg.svd(matrix - matrix.mean(axis=1, keepdims=True), compute_uv=False)
    parts = decompose(1e12 + deviations, window, window)
    assert_allclose(parts.triples.values[1:10], expected[:9], rtol=1e-9)
    assert_allclose(elementary_series(parts).sum(axis=0) - 1e12, deviations, atol=5e-3)


@pytest.mark.parametrize("scale", [1e-150, 1e99])
def test_the_unit_does_not_matter(scale):
    series = np.random.default_rng(5).normal(size=(1, 1500))
    plain, scaled = (decompose(series * factor, 750, 4).triples for factor in (1, scale))
    assert_allclose(scaled.values / scale, plain.values)
    assert_allclose(scaled.left, plain.left, atol=1e-7)


def test_restarts_that_settle_nothing_are_refused(monkeypatch):
    monkeypatch.setattr(lanczos, "BASIS_CELLS", 0)
    monkeypatch.setattr(search, "_MOST_RESTARTS", 0)
    with pytest.raises(Refusal, match="too close together"):
        decompose(np.random.default_rng(2).normal(size=(1, 6000)), 2000, 1)
