from datetime import datetime

import numpy as np
import pytest

import factorscreen as fs
from factorscreen.client.encoding import compact_body
from factorscreen.series.pupil.simulator import simulate


@pytest.mark.parametrize(("people", "binary"), [(2, False), (1100, True)])
def test_a_crew_arrives_whole(api, people, binary):
    sent = simulate(np.random.default_rng(0), people, visits=3, flashes=2)
    data = fs.Data(sent, "pupil_mm")
    assert ("files" in compact_body(data)) == binary
    stored = list(api.series(api.upload(data)))
    assert [one.visit for one in stored] == sent.visits
    assert [one.recorded_at for one in stored] == sent.recorded_at


def test_a_datetime_is_a_field_of_an_upload(api, tmp_path):
    (file := tmp_path / "one.csv").write_text("subject,0.0,0.5,1.0\nann,5,4,3\n")
    dataset = api.upload(file, signal="generic", visit="x", recorded_at=datetime(2027, 1, 4, 6))
    (stored,) = api.series(dataset)
    assert (stored.visit, stored.recorded_at) == ("x", "2027-01-04T06:00:00")
