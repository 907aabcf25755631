import numpy as np
import pytest

from factorscreen.errors import Refusal
from factorscreen.series.series_set import SeriesSet


@pytest.mark.parametrize(
    "field",
    [
        {"times": np.arange(4.0)},
        {"times": np.zeros((2, 5))},
        {"lengths": np.array([5, 5])},
        {"lengths": np.array([5, 6, 5])},
        {"onsets": np.zeros(1)},
        {"valid": np.ones((3, 4), bool)},
        {"variables": ["left", "right"]},
        {"subjects": ["a", "b"]},
    ],
    ids=lambda field: next(iter(field)),
)
def test_a_field_that_does_not_fit_the_values_is_named(field):
    with pytest.raises(Refusal, match=f"`{next(iter(field))}`"):
        SeriesSet.of(np.ones((3, 5)), **field)


def test_values_with_too_many_axes_are_refused():
    with pytest.raises(Refusal, match="4 axes"):
        SeriesSet.of(np.ones((3, 5, 2, 2)))
