"""Units in heads, and fields that repeat or contradict a file."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

PUPIL = {"signal": "pupil_mm"}


def long(times, heads="time,pupil"):
    return f"{heads}\n" + "".join(f"{time},5\n" for time in times)


def wide(times, corner="id"):
    return f"{corner},{','.join(map(str, times))}\na{',5' * len(times)}\n"


@pytest.mark.parametrize(
    "text",
    [
        long([0, 3e7, 6e7], "timestamp [ns],pupil"),
        long([0, 3e4, 6e4], "Time (µs),pupil"),
        long([0, 30, 60], "timeMs,pupil"),
        long([0, 30, 60], "ms since flash,pupil"),
        long([0, 0.0005, 0.001], "time (min),pupil"),
        wide(["0us", "30000us", "60000us"]),
        wide(["0 (ms)", "30 (ms)", "60 (ms)"]),
        wide(["0 ms", "30 ms", "0.06 s"]),
        wide([0, 30, 60], "time (ms)"),
        "time (ms),a\nsubject,001\n0,5\n30,5\n60,5\n",
    ],
)
def test_a_unit_of_time_is_believed(read, refused, text):
    assert_allclose(read(text, **PUPIL).series.times, [[0, 0.03, 0.06]])
    refused(text, "conflicting_fields", "`time_unit`", time_unit="s", **PUPIL)


@pytest.mark.parametrize(("unit", "step"), [("us", 3e4), ("ns", 3e7)])
def test_time_unit_supplies_or_repeats_the_unit(read, unit, step):
    for head in ("time", f"time_{unit}"):
        text = long([0, step], f"{head},pupil")
        assert_allclose(read(text, time_unit=unit, **PUPIL).series.times, [[0, 0.03]])


@pytest.mark.parametrize("onset", [0.5, 1_700_000_000.5])
def test_the_onset_on_a_clock_that_counts_from_1970(read, onset):
    text = long([17 * 10**17, 17 * 10**17 + 10**9], "timestamp [ns],pupil")
    series = read(text, onset=onset, **PUPIL).series
    assert_allclose(series.times - series.onsets, [[-0.5, 0.5]])


@pytest.mark.parametrize(
    ("text", "signal"),
    [
        (long([0, 1], "time,diameter_px"), "pupil_arbitrary"),
        (long([0, 1], "time,Pupil (mm²)"), "pupil_arbitrary"),
        (long([0, 1], "time,Pupil [cm]"), "pupil_arbitrary"),
        (long([0, 1], "time,change (%)"), "pupil_percent"),
        (long([0, 1], "time,pupil_change_mm"), "pupil_arbitrary"),
        (wide([0, 0.5, 1], "diameter_px"), "pupil_arbitrary"),
        (wide([f"pct_{n}" for n in range(12)]), "pupil_percent"),
        ("time,left_px\nsubject,001\n0,5\n0.5,5\n1,5\n", "pupil_arbitrary"),
    ],
)
def test_a_unit_of_size_must_fit_the_signal(read, refused, text, signal):
    refused(text, "signal_mismatch", signal, **PUPIL)
    assert len(read(text, signal).series) == len(read(text, "generic").series) == 1


def test_of_sizes_in_two_units_the_signals_own_is_read(read):
    text = "time,diameter_px,diameter_mm\n0,50,5\n0.5,40,4\n"
    assert read(text, "pupil_mm").series.values.ravel().tolist() == [5, 4]
    assert read(text, "pupil_arbitrary").series.values.ravel().tolist() == [50, 40]


def test_onset_must_agree_with_the_files_own(read, refused):
    text = "id,onset (ms),0.0,0.5\na,250,5,4\nb,,5,4\n"
    assert read(text, onset=0.25, **PUPIL).series.onsets.tolist() == [0.25, 0.25]
    refused(text, "conflicting_fields", "Line 2", "`onset`", onset=0.5, **PUPIL)
    light = "time,flash,pupil\n0,0,5\n0.5,1,4\n"
    assert read(light, onset=0.5, **PUPIL).series.onsets.tolist() == [0.5]


def test_a_rate_does_not_join_two_curves(refused):
    refused(long([0, 0.5, 1] * 2), "duplicate_time", "`series_column`", rate=2, **PUPIL)


@pytest.mark.parametrize("table", [wide, long])
class TestStatedTimes:
    clock = np.arange(30) / 30

    def test_another_rate_is_refused(self, refused, table):
        text = table(self.clock.round(3))
        refused(text, "conflicting_fields", "`rate`", rate=25, **PUPIL)
        refused(text, "conflicting_fields", "`times`", times=list(2 * self.clock), **PUPIL)

    @pytest.mark.parametrize(
        "own", [clock.round(2), (1000 * clock).round(), 100 + clock, range(1, 31), [0.5] * 30]
    )
    def test_times_that_agree_or_say_nothing_are_replaced(self, read, table, own):
        assert_allclose(read(table(own), rate=30, **PUPIL).series.times, [self.clock])

    def test_the_flash_stays_where_the_file_has_it(self, read, refused, table):
        text = table(self.clock - 0.5)
        for fields in ({}, {"onset": 0.5}):
            series = read(text, rate=30, **fields, **PUPIL).series
            assert_allclose(series.times - series.onsets, [self.clock - 0.5])
        refused(text, "conflicting_fields", "`times`", times=list(self.clock), **PUPIL)
