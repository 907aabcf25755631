from dataclasses import astuple

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from factorscreen.methods.orbit.development import multipliers, oppositions, reconstructions
from factorscreen.methods.pca import principal_components


@given(st.integers(0, 2**32))
def test_each_stage_gives_the_regressions_on_its_reconstruction(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(40, 4)) @ rng.normal(size=(4, 4)) + 10
    total = values.sum(axis=1) + rng.normal(size=40)
    pca = principal_components(values)
    stages, found = reconstructions(pca, 4), multipliers(pca, total)
    assert_allclose(stages[-1], values)
    for m, stage in enumerate(stages):
        assert np.linalg.matrix_rank(stage - stage.mean(axis=0), rtol=1e-10) == m + 1
        slopes = np.cov(total, stage.T)[0, 1:] / stage.var(axis=0, ddof=1)
        assert_allclose(found.values[m], slopes, rtol=1e-6)
    beta, residual, *_ = np.linalg.lstsq(pca.scores, total - total.mean())
    assert_allclose(found.coefficients, beta, rtol=1e-6)
    assert_allclose(found.r_squared[-1], 1 - residual[0] / total.var() / 40)


def test_signs_split_groups_until_each_variable_stands_alone():
    signs = np.array([[1, 1, 1, 1], [1, 1, -1, 1], [1, -1, 1, 1], [1, -1, 1e-17, -1]])
    forks = [astuple(fork) for fork in oppositions(signs, [*"abcd"])]
    assert forks == [(2, [*"ab"], [*"cd"], []), (3, ["a"], ["b"], []), (3, ["c"], [], ["d"])]
