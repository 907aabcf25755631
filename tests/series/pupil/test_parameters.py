import numpy as np
import pytest

from benchmarks.studies.recordings import device_errors, parameter_errors
from factorscreen.series.preparation import plan_preparation
from factorscreen.series.pupil.parameters import PARAMETERS
from factorscreen.series.series_set import SeriesSet

# The limits on the median error, in mm and seconds; for a velocity, as a share.
LIMITS = dict(zip(PARAMETERS, (0.1, 0.1, 0.1, 0.04, 0.12, 0.12, 0.12, 0.1), strict=True))


def measured(values, times):
    series = SeriesSet.of(values[None], times)
    row = plan_preparation(series, "pupil_mm").apply(series).parameters[0]
    return dict(zip(PARAMETERS, row, strict=False))


@pytest.mark.parametrize("rate", [30, 50, 120])
def test_known_parameters_are_recovered_across_their_range(rate):
    true, found = parameter_errors(np.random.default_rng(rate), rate, 0.012, 300)
    for name, truth, ours in zip(PARAMETERS, true.T, found.T, strict=True):
        errors = np.abs(ours - truth) / (truth if "velocity" in name else 1)
        for fifth in np.array_split(np.argsort(truth)[: np.isfinite(truth).sum()], 5):
            assert np.median(errors[fifth]) <= LIMITS[name], name


def test_parameters_agree_with_the_neuroptics_device(shared):
    for name, error in device_errors(shared / "data/pupil/neuroptics_plr3000.xls").items():
        assert error <= LIMITS[name], name


def test_a_curve_that_begins_at_the_flash_and_ends_before_it_recovers():
    times = np.arange(155) / 50
    found = measured(np.interp(times, [0.3, 0.8, 1.0, 9.0], [6, 4, 4, 6]), times)
    assert found["baseline"] == pytest.approx(6)
    assert found["amplitude"] == pytest.approx(2, abs=0.01)
    assert found["latency"] == pytest.approx(0.3, abs=0.025)
    assert found["max_constriction_velocity"] == pytest.approx(4, rel=0.01)
    assert np.isnan(found["t75"])


def test_a_pupil_that_does_not_react_has_sizes_but_no_times():
    found = measured(np.full(155, 1.2), np.arange(155) / 50)
    assert [found[name] for name in PARAMETERS[:3]] == pytest.approx([1.2, 1.2, 0], abs=1e-9)
    assert np.isnan([found[name] for name in PARAMETERS[3:]]).all()
