import numpy as np
import pytest

from factorscreen.analyses.even_times import EvenTimesOptions, check_even_times
from factorscreen.analyses.kinds import KINDS
from factorscreen.errors import Refusal
from factorscreen.series.series_set import SeriesSet
from tests.analyses.running import refusal, run

STRICT = EvenTimesOptions()
N = np.arange(120)
EVEN = {
    "months in days": (np.datetime64("1999-01") + N).astype("datetime64[D]").astype(float),
    "months in rounded years": (1999 + N / 12).round(2),
    "quarters in rounded years": (1999 + N / 4).round(1),
    "years of 52 or 53 weeks": 7 * (N * 365.2425 / 7).round(),
    "30 Hz to 0.01 s": (N / 30).round(2),
    "60 Hz to 0.01 s": (1.7e9 + N / 60).round(2),
    "120 Hz to 1 ms": (N / 120).round(3),
}


@pytest.mark.parametrize("name", EVEN)
def test_calendars_and_rounded_clocks_are_even_until_a_row_is_lost(name):
    assert check_even_times(STRICT, EVEN[name]) == []
    for lost in range(1, len(N) - 1):
        with pytest.raises(Refusal, match="evenly spaced"):
            check_even_times(STRICT, np.delete(EVEN[name], lost))


@pytest.mark.parametrize("times", [[1, 2, 3, 5], N[N % 7 < 5], [*range(50), *range(50, 150, 2)]])
def test_holes_and_changes_of_rate_are_uneven(times):
    with pytest.raises(Refusal, match="evenly spaced"):
        check_even_times(STRICT, np.array(times, float))


def test_times_must_increase():
    with pytest.raises(Refusal, match="sample 3 is at 2"):
        check_even_times(STRICT, np.array([1.0, 2, 2]))


@pytest.mark.parametrize("name", ["lagged-pca", "ssa", "orbit", "factorization"])
def test_every_analysis_that_counts_in_samples_has_the_same_rule(name):
    series = SeriesSet.of(np.random.default_rng(0).normal(size=(1, 120, 3)), N + (N > 49.0) * 1.0)
    assert "after time 49 " in refusal(KINDS[name], series).detail
    assert "evenly spaced" in run(KINDS[name], series, assume_even_times=True).warnings[0]
