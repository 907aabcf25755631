from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from factorscreen.series.json_series import SeriesBatch, from_series_set, to_series_set
from factorscreen.series.series_set import SeriesSet
from factorscreen.server.store.packing import count_in, pack, samples_in, unpack
from factorscreen.server.store.tables import screenings

USUAL_TIMES = np.array([0.0, 0.5, 1.0])
DECIMAL = st.integers(-(2**31) - 1, 2**31).map(lambda millionths: millionths / 1e6)
NUMBER = st.floats(-1e100, 1e100) | DECIMAL


@st.composite
def two_variable_series(draw):
    timed = draw(st.booleans())
    length = draw(st.integers(1, 4)) if timed else len(USUAL_TIMES)

    def column(item, size=length):
        return st.lists(item, min_size=size, max_size=size)

    return {
        "subject": draw(st.sampled_from([None, "001", "Жанна"])),
        "matrix": draw(column(column(draw(st.sampled_from([NUMBER, DECIMAL])) | st.none(), 2))),
        "times": draw(column(NUMBER)) if timed else None,
        "onset": draw(NUMBER) if timed else 0,
        "valid": draw(column(st.booleans()) | st.none()),
    }


@given(st.lists(two_variable_series(), min_size=1, max_size=4))
def test_a_series_is_the_same_after_its_way_through_a_row(sent):
    series = to_series_set([SeriesBatch(series=sent)], lambda *_: USUAL_TIMES)
    columns = pack(series, USUAL_TIMES)
    assert set(columns) <= set(screenings.columns.keys())
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    restored = from_series_set(unpack(rows, series.variables, USUAL_TIMES))

    assert [one.model_dump_json() for one in restored] == [
        one.model_dump_json() for one in from_series_set(series)
    ]


def test_only_samples_that_millionths_give_back_take_half_the_room():
    short = [5.1234, np.nan, 0, -1, 2147.483647]
    long = [1 / 3, -0.0, 2147.483648, -2147.483648, 1e-7]
    values = np.array([[first, 6.0] for first in short + long] * 4000)
    packed = pack(SeriesSet.of(values))["samples"]
    assert list(map(len, packed)) == ([9] * 5 + [16] * 5) * 4000
    by_column = replace(SeriesSet.of(values), values=np.asfortranarray(values)[..., None])
    assert pack(by_column)["samples"] == packed
    assert set(map(count_in, packed)) == {2}
    assert np.array(list(map(samples_in, packed))).tobytes() == values.tobytes()
