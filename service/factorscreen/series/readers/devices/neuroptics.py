"""The NeurOptics PLR-3000 export. A row is a test: named fields, times, diameters and flags."""

import numpy as np
from numpy.typing import NDArray

from factorscreen.errors import Refusal
from factorscreen.limits import check_size
from factorscreen.series.readers.layouts.roles import check_onset, read_texts
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing.heads import key, stated_roles
from factorscreen.series.readers.table import Table, filled_lengths
from factorscreen.series.readers.wording import listed
from factorscreen.series.series_data import Data
from factorscreen.series.series_set import SeriesSet, Signal

_HEADS = {
    "series": "record_id",
    "subject": "patient_id",
    "label": "label",  # not the device's, but people add it
    "eye": "pupil_measured",
    "recorded_at": "time",
}
_DEVICE = "NeurOptics PLR-3000"
_STIMULUS = ("plr_pulse_led_in_uw", "plr_pulse_duration", "plr_bkg_led_in_uw")


def is_neuroptics(table: Table) -> bool:
    return {"plr_onset", "data_length"} <= set(map(key, table.heads[:100]))


def read_neuroptics(table: Table, layout: Layout, signal: Signal | None) -> Data:
    place = {key(head): column for column, head in enumerate(table.heads) if head}
    onsets = table.numbers([place["plr_onset"]])[:, 0]
    check_onset(table, place["plr_onset"], onsets, layout)
    flashed = ~np.isnan(onsets)
    tests = _flash_tests(table, flashed)
    first = max(place.values()) + 1
    samples, test_lengths = _samples(tests, place["data_length"], first, len(table))
    # A measurement without a flash keeps its place, as one missing sample.
    times, diameters, flags = padded = np.full((3, len(table), samples.shape[2]), np.nan)
    lengths = np.ones(len(table), np.int64)
    times[:, 0], padded[:, flashed], lengths[flashed] = 0, samples, test_lengths
    roles = {role: place[head] for role, head in _HEADS.items() if head in place}
    texts = read_texts(table, roles | stated_roles(table.heads, layout))
    if "eyes" in texts:
        texts["eyes"] = [eye and eye.lower() for eye in texts["eyes"]]
    series = SeriesSet.of(
        diameters,
        times,
        lengths=lengths,
        onsets=np.where(flashed, onsets, 0),
        valid=flags == 1,
        variables=None,
        **texts,
    )
    table.notes.append("The device's own parameters were not used, only its samples and flags.")
    return Data(series, "pupil_mm", device=_device(tests, place))


def _flash_tests(table: Table, flashed: NDArray[np.bool_]) -> Table:
    """Without the static measurements, which have no flash."""
    if flashed.all():
        return table
    if not flashed.any():
        raise Refusal("no_data", "No row has a 'PLR Onset'. Export light-reflex tests.")
    lines = np.asarray(table.lines)[~flashed].tolist()
    table.notes.append(
        f"Lines {listed(lines)} have no flash ('PLR Onset'), so their curves are empty."
    )
    return table.filter(flashed)


def _samples(
    table: Table, length_column: int, first: int, count: int
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Times, diameters and flags as 3 × test × sample, and each test's length.

    `count` is the number of series that will be made as long as the longest test.
    """
    stated = table.required_numbers(length_column, "a count of samples")
    columns = range(first, len(table.columns))
    cells = table.numbers(columns) if columns else np.full((len(table), 1), np.nan)
    held = np.where(np.isnan(cells).all(axis=1), 0, filled_lengths(cells))
    if (wrong := (held / 3 != stated) | (stated % 1 != 0) | (stated < 1)).any():
        row = int(wrong.argmax())
        problem = (
            f"calls for as many times, diameters and flags, but {held[row]:,} cells follow. "
            "Export the file again."
        )
        raise table.refusal("length_mismatch", row, length_column, problem)
    lengths = stated.astype(np.int64)
    check_size(count, int(lengths.max()), 1)
    samples = np.full((3, len(table), lengths.max()), np.nan)
    for row, length in enumerate(lengths):
        samples[:, row, :length] = cells[row, : 3 * length].reshape(3, length)
        if not np.isfinite(samples[0, row, :length]).all():
            column = first + int(np.isfinite(samples[0, row]).argmin())
            raise table.refusal("missing_cell", row, column, "is not a time. Export it again.")
    return samples, lengths


def _device(table: Table, place: dict[str, int]) -> str:
    if not all(head in place for head in _STIMULUS):
        return _DEVICE
    stimuli = np.unique(table.numbers([place[head] for head in _STIMULUS]), axis=0)
    names = [f"{led:g} uW for {seconds:g} s on {ground:g} uW" for led, seconds, ground in stimuli]
    if np.isnan(stimuli).any():
        return _DEVICE
    if len(names) > 1:
        table.notes.append(f"The tests differ in their stimulus: {listed(names)}.")
    return f"{_DEVICE}, {names[0] if len(names) == 1 else 'mixed stimuli'}"
