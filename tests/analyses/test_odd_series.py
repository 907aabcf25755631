"""Whatever small series and options SSA and factorisation get, they answer or refuse."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from factorscreen.analyses import factorization, ssa
from factorscreen.errors import Refusal
from tests.analyses.running import run

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SMALL = st.integers(1, 6)


@st.composite
def series(draw, gaps=()):
    shape = draw(st.integers(1, 4)), draw(st.integers(1, 24))
    values = draw(arrays(float, shape, elements=st.sampled_from([0, 1, -1, 0.3, 7, *gaps])))
    return values * draw(st.sampled_from([1, 1e-90, 1e90])) + draw(st.sampled_from([0, 0, 1e12]))


SSA_OPTIONS = {
    "window": st.integers(2, 24),
    "components": SMALL,
    "groups": st.lists(st.lists(SMALL, min_size=1, max_size=2), min_size=1, max_size=2),
    "difference": st.integers(0, 2),
    "forecast": SMALL,
    "forecast_method": st.just("vector"),
    "fill_gaps": st.just(True),
    "surrogates": st.just(19),
}
FACTORIZATION_OPTIONS = {
    "structure": st.sampled_from(["none", "periodic", "smooth"]),
    "rank": SMALL,
    "tau": st.integers(1, 24),
}


@settings(max_examples=200)
@given(series() | series([np.nan]), st.fixed_dictionaries({}, optional=SSA_OPTIONS))
def test_ssa(values, options):
    with suppress(Refusal):
        found = run(ssa.KIND, values, **options)
        assert np.isfinite(found.reconstructions).all()
        assert (np.abs(found.w_correlation) <= 1 + 1e-12).all()
        assert 0 < found.explained.sum() <= 1 + 1e-12


@settings(max_examples=200)
@given(series(), st.fixed_dictionaries({}, optional=FACTORIZATION_OPTIONS))
def test_factorization(values, options):
    with suppress(Refusal):
        found = run(factorization.KIND, values, **options)
        assert found.residual_sum_of_squares <= (values**2).sum() * (1 + 1e-12)
        assert np.allclose(found.weights.T @ found.weights, np.eye(found.rank))
