"""What people hand to the client."""

import io
from datetime import datetime

import numpy as np
import pytest

import factorscreen as fs


def test_a_file_is_decided_alike_however_it_is_given(api, fitted, healthy):
    rows = [
        ["id", *range(155)],
        *([f"c{n}", *v] for n, v in enumerate(healthy.series.values[:3, :, 0])),
    ]
    content = "\n".join(",".join(map(str, row)) for row in rows).encode()
    expected = api.export_model(fitted.name).screen(content).p_value
    assert not np.isnan(expected).any()
    for data in (content, io.BytesIO(content), fs.read(content)):
        results = api.screen(fitted.name, data).results
        assert [one.p_value for one in results] == pytest.approx(expected)


def test_a_request_may_hold_gaps_and_datetimes(api, fitted, healthy):
    values = np.where(np.arange(155) == 100, np.nan, healthy.series.values[0, :, 0])
    series = [{"values": values, "recorded_at": datetime(2027, 1, 4, 6)}]
    (result,) = api.screen(fitted.name, {"series": series}).results
    assert result.filled_share > 0
    assert api.record(result.id).series.recorded_at == "2027-01-04T06:00:00"


def test_its_answers_can_be_handed_back(api, dataset):
    assert api.dataset(dataset) == dataset
    assert api.result(api.submit("pca", dataset, components=1)).rank > 1
    key = api.create_key("printed in a notebook", "station")
    assert key.key not in repr(key)


@pytest.mark.parametrize("key", ["a\n", "ключ", 17, ""])
def test_a_bad_key_or_name_is_refused_before_it_is_sent(api, fitted, healthy, key):
    with pytest.raises(fs.Refusal, match="idempotency key"):
        api.screen(fitted.name, healthy, idempotency_key=key)
    with pytest.raises(fs.Refusal, match="as text"):
        api.erase(None)
