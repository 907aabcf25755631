import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factorscreen.server.store.chunk_codec import decode, encode

ODD = [np.nan, -np.nan, np.inf, -0.0, 5e-324, 1e308, 2.0**31, -(2.0**31), 1 / 3]


@given(st.integers(0, 17), st.integers(-3, 12), st.lists(st.floats()), st.sampled_from([1, -2]))
def test_any_floats_come_back_bit_for_bit(decimals, magnitude, others, step):
    rng, odd = np.random.default_rng(0), ODD + others
    flat = rng.normal(0, 10.0**magnitude, 3000).round(decimals)
    flat[rng.choice(len(flat), len(odd))] = odd
    assert decode(encode(flat[::step])).tobytes() == flat[::step].tobytes()


@pytest.mark.parametrize(
    ("decimals", "gaps", "most"), [(0, 0, 0.51), (6, 0.05, 0.6), (15, 0, 1.01)]
)
def test_short_decimals_take_half_the_room_and_others_no_more(decimals, gaps, most):
    rng = np.random.default_rng(0)
    flat = rng.normal(500, 100, 20_000).round(decimals)
    flat[rng.random(len(flat)) < gaps] = np.nan
    npy = encode(flat)
    assert len(npy) < most * flat.nbytes and decode(npy).tobytes() == flat.tobytes()
