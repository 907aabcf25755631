from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from factorscreen.methods.orbit.relations import CODES, TIE, kick_starters, moving_average, relate

POINTS_OF_X = {"X": 1, "-X": 1, "YY": 0, "-YY": 0, "-": 0.5}


def by_the_table(a, b, c):
    """The paper's rule, exact for whole numbers."""
    (dx, dy), (ex, ey) = b - a, c - a
    turn = dx * ey - dy * ex
    if turn == 0:
        return "-"
    if dx == 0:
        return "-YY" if turn > 0 else "YY"
    if dy == 0:
        return "X" if turn > 0 else "-X"
    if dx * dy > 0:
        return "X" if turn > 0 else "YY"
    return "-YY" if turn > 0 else "-X"


@pytest.mark.parametrize(
    ("b", "c", "code"),
    [
        ((1, 0), (2, 1), "X"),
        ((1, 0), (2, -1), "-X"),
        ((1, 1), (1, 2), "X"),
        ((1, 1), (2, 1), "YY"),
        ((1, -1), (2, -1), "-YY"),
        ((1, -1), (1, -2), "-X"),
        ((0, 1), (-1, 2), "-YY"),
        ((0, 1), (1, 2), "YY"),
        ((1, 2), (2, 4), "-"),
        ((1, 2), (-1, -2), "-"),
        ((1, 0), (2, 0), "-"),
        ((0, 1), (0, 2), "-"),
        ((0, 0), (1, 2), "-"),
        ((1, 2), (1, 2), "-"),
        ((1, 2), (0, 0), "-"),
        ((0, 0), (0, 0), "-"),
    ],
)
def test_every_cell_of_the_table(b, c, code):
    found = relate(np.array([(0, 0), b, c], float))
    assert CODES[found.codes.item()] == code
    assert found.points.tolist() == [[POINTS_OF_X[code], 1 - POINTS_OF_X[code]]]


@given(
    arrays(np.int64, (12, 5), elements=st.integers(-3, 3), fill=st.nothing()),
    st.sampled_from([1, 0.1, 1e-30, 7e40]),
    st.sampled_from([0, 0.3, 1e12]),
)
def test_all_pairs_follow_the_table_in_any_units(whole, unit, offset):
    found = relate((whole + offset) * unit * np.array([1, 3, 1e-6, 0.7, 1e5]))
    points, leads = np.zeros((10, 5)), np.zeros((5, 5))
    for pair, (x, y) in enumerate(combinations(range(5), 2)):
        codes = [by_the_table(*whole[t : t + 3, [x, y]]) for t in range(10)]
        assert [CODES[code] for code in found.codes[pair]] == codes
        shares = np.array([POINTS_OF_X[code] for code in codes])
        points[:, x] += shares
        points[:, y] += 1 - shares
        leads[x, y], leads[y, x] = (shares == 1).mean(), (shares == 0).mean()
    assert_array_equal(found.points, points)
    assert_allclose(found.leads, leads)


@pytest.mark.parametrize("offset", [0, -5, 1e6, 1e12])
def test_a_multiple_of_a_variable_neither_leads_nor_follows(offset):
    x = np.random.default_rng(0).normal(size=50_000).cumsum() / 10
    found = relate(np.column_stack([x, 3 * x + offset, offset - 0.1 * x]))
    assert not found.codes.any()


def test_vertical_is_judged_to_rounding_error():
    assert CODES[relate(np.array([[0.1 + 0.2, 0], [0.3, 1], [1, 2]])).codes.item()] == "YY"


def test_a_slight_turn_is_still_a_turn():
    assert CODES[relate(np.array([[0, 0], [1, 1], [2, 2 + 1e-9]])).codes.item()] == "X"


def test_a_sine_leads_its_delayed_copy_through_many_blocks():
    phase = 0.1 * np.arange(40_000)
    found = relate(np.column_stack([np.sin(phase), np.sin(phase - 0.2)]), keep_codes=False)
    # The copy leads only while the two move in opposite directions: 0.2 in every π.
    assert found.leads[0, 1] == pytest.approx(1 - 0.2 / np.pi, abs=0.001)
    assert (kick_starters(moving_average(found.points, 9)) == 0).all()


def test_the_average_shrinks_at_the_ends_and_ties_are_named():
    smoothed = moving_average(np.array([[1, 0], [0, 1], [0, 1], [0.5, 0.5]]), 3)
    assert_allclose(smoothed[:, 0], [1 / 2, 1 / 3, 1 / 6, 1 / 4])
    assert kick_starters(smoothed).tolist() == [TIE, 1, 1, 1]
