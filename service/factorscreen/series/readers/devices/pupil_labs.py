"""Pupil Labs' pupil_positions.csv: a continuous recording of two eyes, cut at the flashes."""

import numpy as np
from numpy.typing import NDArray

from factorscreen.errors import Refusal
from factorscreen.limits import check_size
from factorscreen.series.data import Data
from factorscreen.series.padding import pad
from factorscreen.series.readers.options import Layout
from factorscreen.series.readers.parsing.heads import find, key
from factorscreen.series.readers.table import Table
from factorscreen.series.readers.wording import quoted
from factorscreen.series.series_set import SeriesSet, Signal

MIN_CONFIDENCE = 0.8
MIN_MODEL_CONFIDENCE = 0.5  # pye3d writes 1, or 0.1 where its eye model is not plausible
SECONDS_BEFORE, SECONDS_AFTER = 2.0, 10.0

_OLD_HEADS = {"timestamp": "pupil_timestamp", "id": "eye_id"}
_EYES = ("right", "left")  # by eye_id, as the wearer sees it


def is_pupil_labs(table: Table) -> bool:
    return {"pupil_timestamp", "eye_id", "confidence", "diameter"} <= _places(table).keys()


def read_pupil_labs(table: Table, layout: Layout, signal: Signal | None) -> Data:
    place = _places(table)
    size = _size_column(table, place, layout, signal)
    in_mm = size == place.get("diameter_3d")
    eyes = table.required_numbers(place["eye_id"], "an eye's number")
    problem = "is neither 0 (the right eye) nor 1 (the left). Correct it."
    table.check(~np.isin(eyes, (0, 1)), "bad_eye", place["eye_id"], problem)
    used = _rows_of_one_detector(table, place, in_mm)
    rows_of = {
        eye: np.flatnonzero(used & (eyes == code)) for code, eye in enumerate(_EYES) if code in eyes
    }
    clock = table.required_numbers(place["pupil_timestamp"], "a time")
    least = MIN_CONFIDENCE if layout.min_confidence is None else layout.min_confidence
    sizes, confidence = table.numbers([size, place["confidence"]]).T
    valid = confidence >= least
    if in_mm and "model_confidence" in place:
        lost = used & (table.numbers([place["model_confidence"]])[:, 0] < MIN_MODEL_CONFIDENCE)
        valid &= ~lost
        if lost.any():
            table.notes.append(
                f"In {lost.sum():,} rows 'model_confidence' is under {MIN_MODEL_CONFIDENCE:g}: the "
                "eye model was lost, so their sizes in mm are marked not valid."
            )
    numbers, onsets, sides, rows = zip(
        *_cut(table, clock, rows_of, _flashes(layout, clock)), strict=True
    )
    samples = np.column_stack([clock, sizes, valid])
    # A curve that has no sample keeps its place, as one missing sample at its flash.
    curves = [samples[r] if len(r) else [[t, np.nan, 0]] for r, t in zip(rows, onsets, strict=True)]
    lengths = [len(curve) for curve in curves]
    times, values, flags = pad(curves, lengths, 3).transpose(2, 0, 1)
    series = SeriesSet.of(
        values,
        times,
        lengths=np.array(lengths),
        onsets=np.array(onsets),
        valid=flags == 1,
        ids=[f"flash{number}_{eye}" for number, eye in zip(numbers, sides, strict=True)],
        eyes=list(sides),
    )
    table.notes.append(
        f"Sizes are from {quoted(table.heads[size])}, in {'mm' if in_mm else 'pixels'}. "
        f"Samples with a confidence under {least:g} are marked not valid."
    )
    return Data(series, "pupil_mm" if in_mm else "pupil_arbitrary")


def _places(table: Table) -> dict[str, int]:
    keys = map(key, table.heads[:100])
    return {_OLD_HEADS.get(name, name): column for column, name in enumerate(keys)}


def _size_column(table: Table, place: dict[str, int], layout: Layout, signal: Signal | None) -> int:
    """Millimetres where the file has them, unless the caller asks for pixels."""
    if layout.value_columns:
        if len(layout.value_columns) > 1:
            raise Refusal("conflicting_fields", "Give `value_columns` one size of the pupil.")
        return find(table.heads, layout.value_columns[0], "value_columns")
    has_mm = "diameter_3d" in place and table.sample(place["diameter_3d"])
    return place["diameter_3d" if has_mm and signal != "pupil_arbitrary" else "diameter"]


def _rows_of_one_detector(table: Table, place: dict[str, int], in_mm: bool) -> NDArray[np.bool_]:
    """Pupil Player writes each frame twice, once from the 2d detector and once from the 3d."""
    if "method" not in place:
        return np.ones(len(table), bool)
    is_3d = table.texts(place["method"]).str.contains("(?i)3d").fill_null(False).to_numpy()
    if is_3d.all() or not is_3d.any():
        return np.ones(len(table), bool)
    count, other = (is_3d != in_mm).sum(), "2d" if in_mm else "3d"
    table.notes.append(f"The {count:,} rows of the {other} detector were not used.")
    return is_3d if in_mm else ~is_3d


def _flashes(layout: Layout, clock: NDArray[np.float64]) -> list[float]:
    flashes = layout.flash_times or ([] if layout.onset is None else [layout.onset])
    if layout.onset is not None and flashes != [layout.onset]:
        raise Refusal("conflicting_fields", "`onset` contradicts `flash_times`. Leave `onset` out.")
    span = f"The recording runs from {clock.min():.3f} to {clock.max():.3f} s"
    if not flashes:
        raise Refusal(
            "flash_times_required",
            f"A Pupil Labs export does not say when the light flashed. {span}: give the flashes' "
            "times on that clock in `flash_times`.",
        )
    for flash in flashes:
        if not clock.min() <= flash < clock.max():
            raise Refusal(
                "flash_outside_recording",
                f"{span}, and the flash at {flash} lies outside it. Give "
                "`flash_times` on the recording's own clock.",
            )
    if len(set(flashes)) < len(flashes):
        raise Refusal("duplicate_time", "`flash_times` names a flash twice. Give each once.")
    return flashes


def _cut(
    table: Table,
    clock: NDArray[np.float64],
    rows_of: dict[str, NDArray[np.int64]],
    flashes: list[float],
) -> list[tuple[int, float, str, NDArray[np.int64]]]:
    """For each flash and eye: the flash's number and time, the eye, and the curve's rows."""
    starts = np.array(flashes)
    later = np.append(np.sort(starts), np.inf)
    ends = np.minimum(starts + SECONDS_AFTER, later[np.searchsorted(later, starts, "right")])
    curves, longest = [], 0
    for eye, rows in rows_of.items():
        # The latest time so far, so that a clock that slips back stays in the curve as it is.
        reached = np.maximum.accumulate(clock[rows])
        bounds = np.searchsorted(reached, [starts - SECONDS_BEFORE, ends]).T
        for number, (first, last) in enumerate(bounds, 1):
            if first == last:
                table.notes.append(f"The {eye} eye has no sample near flash {number}.")
            curves.append((number, flashes[number - 1], eye, rows[first:last]))
            longest = max(longest, last - first)
    check_size(len(curves), longest, 1)
    table.notes.append(
        f"Each curve runs from {SECONDS_BEFORE:g} s before its flash to {SECONDS_AFTER:g} s after "
        "it, or to the next flash. Other rows were not used."
    )
    return sorted(curves, key=lambda curve: curve[0])
