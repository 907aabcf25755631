"""The NeurOptics PLR-3000 export. A row is a test: named fields, times, diameters and flags."""

import numpy as np
from numpy.typing import NDArray

from service.errors import Refusal
from service.series.limits import check_size
from service.series.readers.cells.heads import key, stated_roles
from service.series.readers.cells.table import Table, filled_lengths
from service.series.readers.layout import Layout
from service.series.readers.layouts.roles import TEXT_FIELD_OF
from service.series.readers.reading import Reading
from service.series.readers.wording import listed
from service.series.series_set import SeriesSet

_HEADS = {
    "series": "record_id",
    "subject": "patient_id",
    "label": "label",  # not the device's, but people add it
    "eye": "pupil_measured",
    "recorded_at": "time",
}
_STIMULUS = ("plr_pulse_led_in_uw", "plr_pulse_duration", "plr_bkg_led_in_uw")


def is_neuroptics(table: Table) -> bool:
    return {"plr_onset", "data_length"} <= set(map(key, table.heads[:100]))


def read_neuroptics(table: Table, layout: Layout) -> Reading:
    place = {key(head): column for column, head in enumerate(table.heads) if head}
    table = _flash_tests(table, place["plr_onset"])
    samples, lengths = _samples(table, place["data_length"], max(place.values()) + 1)
    times, diameters, flags = samples
    roles = {role: place[head] for role, head in _HEADS.items() if head in place}
    roles |= stated_roles(table.heads, layout)
    texts = {f: table.texts(roles[role]) for role, f in TEXT_FIELD_OF.items() if role in roles}
    if "eyes" in texts:
        texts["eyes"] = texts["eyes"].str.to_lowercase()
    series = SeriesSet.of(
        diameters,
        times,
        lengths=lengths,
        onsets=table.required_numbers(place["plr_onset"], "a time"),
        valid=flags == 1,
        variables=None,
        **{field: cells.to_list() for field, cells in texts.items()},
    )
    table.notes.append("The device's own parameters were not used, only its samples and flags.")
    return Reading(series, "neuroptics", "wide", "pupil_mm", _protocol(table, place), table.notes)


def _flash_tests(table: Table, onset: int) -> Table:
    """Without the static measurements, which have no flash."""
    flashed = ~np.isnan(table.numbers([onset])[:, 0])
    if flashed.all():
        return table
    if not flashed.any():
        raise Refusal("no_data", "No row has a 'PLR Onset'. Export light-reflex tests.")
    lines = np.asarray(table.lines)[~flashed].tolist()
    table.notes.append(f"Lines {listed(lines)} have no flash ('PLR Onset') and were passed over.")
    return table.filter(flashed)


def _samples(
    table: Table, length_column: int, first: int
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Times, diameters and flags as 3 × test × sample, and each test's length."""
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
    check_size(len(table), int(lengths.max()), 1)
    samples = np.full((3, len(table), lengths.max()), np.nan)
    for row, length in enumerate(lengths):
        samples[:, row, :length] = cells[row, : 3 * length].reshape(3, length)
        if not np.isfinite(samples[0, row, :length]).all():
            column = first + int(np.isfinite(samples[0, row]).argmin())
            raise table.refusal("missing_cell", row, column, "is not a time. Export it again.")
    return samples, lengths


def _protocol(table: Table, place: dict[str, int]) -> str | None:
    if not all(head in place for head in _STIMULUS):
        return None
    stimuli = np.unique(table.numbers([place[head] for head in _STIMULUS]), axis=0)
    names = [f"{led:g} uW for {seconds:g} s on {ground:g} uW" for led, seconds, ground in stimuli]
    if np.isnan(stimuli).any():
        return None
    if len(names) > 1:
        table.notes.append(f"The tests differ in their stimulus: {listed(names)}.")
    return f"NeurOptics PLR-3000, {names[0] if len(names) == 1 else 'mixed stimuli'}"
