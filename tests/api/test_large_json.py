"""A large body is read by other code than a small one, and must mean the same."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factorscreen.errors import Refusal
from factorscreen.resources.analyses import TransformRequest
from factorscreen.resources.datasets import AppendRequest, DatasetRequest
from factorscreen.resources.screenings import ScreeningRequest
from factorscreen.series.json_series import from_series_set, to_series_set
from factorscreen_api.bodies import SMALL_BYTES, parse

NUMBER = st.floats(-1e30, 1e30) | st.integers(-(10**25), 10**25)
SAMPLES = st.lists(NUMBER | st.none(), min_size=2, max_size=2)
ODD = st.sampled_from([None, True, "1", "", "a\n", [], [[]], [1, "2"], [[1], [2, 3]], {}, [True]])
SOUND = {
    "id": st.text(min_size=1, max_size=3),
    "times": st.just([0, 0.5]),
    "onset": NUMBER,
    "valid": st.just([True, False]),
    "recorded_at": st.just("2026-03-01T06:00:00+01:00"),
}
SERIES = st.fixed_dictionaries({"values": SAMPLES}, optional=SOUND) | st.fixed_dictionaries(
    {"matrix": st.lists(SAMPLES, min_size=2, max_size=2)}, optional=SOUND
)
FIELD = st.sampled_from([*SOUND, "values", "matrix", "value"])


def outcome(model, text, padding):
    try:
        request = parse(model, bytearray(text.encode().ljust(padding)))
        return [one.model_dump_json() for one in from_series_set(to_series_set([request]))]
    except Refusal as refusal:
        return refusal.code, refusal.detail


@given(st.lists(SERIES, min_size=1, max_size=3), st.dictionaries(FIELD, ODD, max_size=1))
def test_a_large_body_gives_the_series_or_the_error_of_a_small_one(series, fault):
    text = json.dumps({"series": [*series[:-1], series[-1] | fault], "times": [1, 2]})
    small, large = (outcome(ScreeningRequest, text, size) for size in (0, SMALL_BYTES + 1))
    if isinstance(small, tuple) and small[0] == "invalid_request":  # of which there is one here
        assert large[0] == small[0] and small[1].startswith(large[1])
    else:
        assert large == small


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ('{"serie": []}', "serie: Extra inputs"),
        ('{"series": []}', "at least 1 item"),
        ('{"series": [1]}', "series[0]: Expected `object`"),
        ("[]", "The body: Expected `object`"),
        ('{"series": [{"values": [1, NaN]}]}', "send null for a missing sample"),
        ('{"series": [{"values": [-Infinity]}]}', "send null for a missing sample"),
        ('{"series": [{"values": [1e999]}]}', "series[0].values[0]"),
        ('{"series": [{"values": [1]}], "signal": 1}', "signal: "),
        ('{"series": [{"values": [1]}', "Invalid JSON"),
        ('{"series": [{"values": ' + "[" * 50_000, "Invalid JSON"),
    ],
)
def test_an_error_names_its_cause(text, told):
    code, detail = outcome(ScreeningRequest, text, SMALL_BYTES + 1)
    assert code == "invalid_request" and told in detail


def test_an_error_names_a_late_series_by_its_own_place():
    series = [{"values": [1]}] * 7000 + [{"values": [1], "subject": 5}]
    assert "series[7000].subject" in outcome(AppendRequest, json.dumps({"series": series}), 0)[1]
    assert outcome(AppendRequest, json.dumps({"series": series * 2}), 0)[0] == "too_much_data"


@pytest.mark.parametrize(
    ("model", "fields"),
    [(DatasetRequest, {"name": "é", "signal": "generic"}), (TransformRequest, {})],
)
def test_the_other_fields_are_kept(model, fields, rng):
    values = rng.normal(size=9000)
    text = json.dumps({"series": [{"values": values.tolist()}], **fields})
    request = parse(model, bytearray(b"\xef\xbb\xbf" + text.encode()))
    assert np.array_equal(request.series[0].values, values)
    assert request.model_dump(include=set(fields)) == fields
