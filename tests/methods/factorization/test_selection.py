import numpy as np
import pytest

from benchmarks.studies.factorization import NOISES, noise, selection_rate, signal
from factorscreen.methods.factorization import candidates
from factorscreen.methods.factorization.selection import select


def chosen(data, **given):
    best = select(data, **given).best
    return best.structure, best.tau, best.rank


@pytest.mark.parametrize("kind", NOISES)
def test_the_true_rank_and_period_are_found(kind):
    assert selection_rate(np.random.default_rng(1), 10, kind, "periodic") >= 0.9


@pytest.mark.parametrize(("kind", "peak"), list(zip(NOISES, [1, 1.6**2, 4], strict=True)))
def test_the_constant_is_about_twice_the_noise_peak(kind, peak):
    rng = np.random.default_rng(2)
    data = signal(rng, 50, 600, 3, 24, "periodic") + noise(rng, 50, 600, kind)
    assert 0.85 < select(data, "none").constant / (2 * peak) < 1.4


@pytest.mark.parametrize("truth", [("periodic", 97, 3), ("smooth", 83, 2), ("none", 600, 4)])
@pytest.mark.parametrize("kind", ["white", "AR(1) 0.5"])
def test_the_shortlist_finds_what_the_full_search_finds(monkeypatch, truth, kind):
    structure, tau, rank = truth
    rng = np.random.default_rng(3)
    data = signal(rng, 30, 600, rank, tau, structure) + noise(rng, 30, 600, kind)
    full = chosen(data)
    monkeypatch.setattr(candidates, "WORK", 0)
    assert chosen(data) == full == truth


@pytest.mark.parametrize(("count", "length", "rank"), [(1, 600, 1), (3, 600, 1), (400, 60, 3)])
def test_few_series_or_more_series_than_times(count, length, rank):
    rng = np.random.default_rng(4)
    data = 5 * signal(rng, count, length, rank, 12, "periodic") + noise(rng, count, length)
    assert chosen(data) == ("periodic", 12, rank)


@pytest.mark.parametrize("noise_size", [0, 1])
@pytest.mark.parametrize("level", [0, 1e12])
def test_rounding_wins_no_component(level, noise_size):
    rng = np.random.default_rng(5)
    data = level + signal(rng, 20, 200, 2, 14, "periodic") + noise_size * noise(rng, 20, 200)
    assert chosen(data) == ("periodic", 14, 3 if level else 2)


def test_a_rank_that_is_too_low_does_not_hide_the_period():
    rng = np.random.default_rng(6)
    data = signal(rng, 20, 200, 3, 14, "periodic") + noise(rng, 20, 200)
    assert chosen(data, rank=1) == ("periodic", 14, 1)
    assert chosen(data, tau=14) == ("periodic", 14, 3)


def test_a_rank_past_the_first_pilot():
    rng = np.random.default_rng(7)
    data = 3 * signal(rng, 120, 300, 40, 300, "none") + noise(rng, 120, 300)
    assert chosen(data, structure="none") == ("none", 300, 40)
