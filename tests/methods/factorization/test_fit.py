import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from benchmarks.studies.factorization import error_rates
from factorscreen.errors import Refusal
from factorscreen.methods.factorization.fit import fit
from factorscreen.methods.factorization.structures import allowed_taus


def dictionary(structure, tau, length):
    if structure != "smooth":
        return np.eye(tau)[:, np.arange(length) % tau]
    angle = 2 * np.pi * np.arange(1, length + 1) / length
    waves = [wave(n * angle) for n in range(1, tau // 2 + 1) for wave in (np.sin, np.cos)]
    return np.array([np.ones(length), *(np.sqrt(2) * wave for wave in waves)])


@given(
    st.sampled_from(["none", "periodic", "smooth"]),
    st.integers(1, 30),
    st.integers(2, 40),
    st.data(),
)
def test_it_is_the_least_squares_fit_of_that_rank(structure, count, length, draws):
    tau = draws.draw(st.sampled_from(allowed_taus(structure, length)))
    rank = draws.draw(st.integers(1, min(count, tau)))
    data = np.random.default_rng(length).normal(size=(count, length))
    rows = dictionary(structure, tau, length)
    u, values, vt = np.linalg.svd(data @ np.linalg.pinv(rows) @ rows, full_matrices=False)
    expected = (u[:, :rank] * values[:rank]) @ vt[:rank]
    result = fit(data, structure, tau, rank)
    assert_allclose(result.fitted, expected, atol=1e-9)
    assert_allclose(result.weights @ result.coefficients @ rows, expected, atol=1e-9)
    assert_allclose(result.singular_values, values[:rank])
    assert_allclose(result.residual_sum_of_squares, ((data - expected) ** 2).sum(), atol=1e-9)


def test_the_error_falls_at_the_rate_of_the_theorem():
    for _, error, rate in error_rates(np.random.default_rng(0), 4):
        assert 0.7 < error / rate < 1.2


@pytest.mark.parametrize("level", [0, 1e12])
@pytest.mark.parametrize(("structure", "tau"), [("none", 600), ("periodic", 20), ("smooth", 61)])
def test_a_rank_past_that_of_the_data_is_refused(structure, tau, level):
    data = level + np.outer(np.arange(1, 9), np.sin(2 * np.pi * np.arange(600) / 20))
    rank = 2 if level else 1
    assert_allclose(fit(data, structure, tau, rank).fitted - level, data - level, atol=1e-2)
    with pytest.raises(Refusal, match=f"have rank {rank}"):
        fit(data, structure, tau, rank + 1)
