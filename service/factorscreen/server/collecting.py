"""Append series to a dataset, as stations do while there is no model yet."""

import random
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import orjson
from sqlalchemy import Connection, select, update

from factorscreen.arrays import Floats
from factorscreen.errors import Conflict, Forbidden, Refusal, TooBusy
from factorscreen.limits import check_size
from factorscreen.models.measuring import RETAKE_ADVICE, Measured
from factorscreen.models.messages import retake_message
from factorscreen.resources.datasets import Appended, AppendedSeries, AppendRequest
from factorscreen.resources.ids import microseconds_in, new_id, record_ids, request_of
from factorscreen.series.data import Data
from factorscreen.series.json_series import to_series_set
from factorscreen.series.preparation import Preparation, plan_preparation
from factorscreen.series.series_set import SeriesSet, Signal
from factorscreen.series.timestamps import from_microseconds
from factorscreen.server.datasets import Datasets
from factorscreen.server.origins import Origin
from factorscreen.server.store import erasures, record_queries, rows, slices
from factorscreen.server.store.database import Clash, Database, Query, bulk_insert
from factorscreen.server.store.packing import pack
from factorscreen.server.store.slices import Columns
from factorscreen.server.store.space import check_room
from factorscreen.server.store.tables import appended_series, datasets

MAX_APPENDED, MAX_SAMPLES = 100_000, 10_000
TURN_SECONDS = 2 * slices.ABANDONED_SECONDS
LEAST_SPAN = 0.6
_FAULT_OF = {"no_usable_curves": "too_much_lost", "flash_outside_recording": "too_short"}
PLANNING_SERIES = 20
"""Once it has so many, a curve is checked against the dataset's first series; before, by itself."""

_Retake = dict[str, Any] | None


class Collecting:
    def __init__(self, database: Database, datasets: Datasets) -> None:
        self._database, self._datasets = database, datasets
        self._plan = lru_cache(16)(self._plan_of)

    def append(self, id: str, origin: Origin, request: AppendRequest) -> Appended:
        dataset = self._database.get(datasets, id=id)
        if first := self._first_answer(origin):
            return first
        _check_open(dataset, origin)
        series = _checked(dataset["summary"], request)
        request_id, count = new_id(), len(series)
        received = from_microseconds(microseconds_in(request_id)).isoformat()
        if origin.caller.role == "station":  # or each named `visit` would pass for a day
            series = replace(series, recorded_at=[at or received for at in series.recorded_at])
        retakes = self._retakes(dataset, series)
        # Of a retake only the answer is kept, for a retry.
        series = replace(
            series, lengths=np.where([bool(own) for own in retakes], 0, series.lengths)
        )
        columns = pack(series) | {
            "id": record_ids(request_id, count),
            "dataset_id": [id] * count,
            "retake": [own and orjson.dumps(own) for own in retakes],
        }
        deadline = time.monotonic() + TURN_SECONDS
        while True:
            try:
                self._store(id, origin, series, columns)
                break
            except Clash:  # a retry overtook this request, or another append has its positions
                if first := self._first_answer(origin):
                    return first
                if time.monotonic() > deadline:
                    detail = "Other series are being appended. Send these again shortly."
                    raise TooBusy("too_busy", detail) from None
                slices.sweep(self._database)
                time.sleep(random.uniform(0, 0.2))
        return _answer(
            [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        )

    def _store(self, id: str, origin: Origin, series: SeriesSet, columns: dict[str, Any]) -> None:
        request_id, count, lock = request_of(columns["id"][0]), len(series), f"dataset {id}"

        def check(connection: Connection, some: Columns = columns) -> None:
            erasures.check(connection, origin.arrived, some["subject"], "answer_erased")

        def take_positions(connection: Connection) -> range:
            check(connection)
            dataset = rows.get(connection, datasets, id=id)
            _check_open(dataset, origin)
            positions, longest = _room_for(dataset, series)
            counted = update(datasets).values(appended=positions.stop, longest_appended=longest)
            connection.execute(counted.filter_by(id=id))
            origin.claim(connection, request_id, count)
            return positions

        check_room(self._database, size := slices.size_of(columns))
        if size < slices.SLICE_BYTES:
            with self._database.write(lock) as connection:
                placed = columns | {"position": take_positions(connection)}
                return bulk_insert(connection, appended_series, placed)
        expected, _ = _room_for(self._database.get(datasets, id=id), series)

        def finish(connection: Connection) -> None:
            if take_positions(connection) != expected:
                raise Clash("changed_meanwhile", "Other series have taken these positions.")

        inserts = {appended_series: columns | {"position": expected}}
        slices.write(self._database, request_id, inserts, check, finish, lock)

    def _first_answer(self, origin: Origin) -> Appended | None:
        found = origin.first_rows(self._database, _of_request)
        return _answer(found) if found else None

    def _retakes(self, dataset: Any, series: SeriesSet) -> list[_Retake]:
        signal, preparation = dataset["summary"]["signal"], None
        if dataset["summary"]["series_count"] + dataset["appended"] >= PLANNING_SERIES:
            with suppress(Refusal):
                preparation = self._plan(dataset["id"], dataset["document_id"])
        if preparation:
            return _against(preparation, signal, series)
        if len(series) == 1:
            return [_alone(signal, series)]
        retakes, sound = list[_Retake](), list[int]()
        stored = self._datasets.load(dataset["id"]).data.series
        for row in range(len(series)):
            retakes.append(_alone(signal, series.take([row])))
            if retakes[-1]:
                continue
            sound.append(row)
            if len(stored) + len(sound) == PLANNING_SERIES and row + 1 < len(series):
                with suppress(Refusal):  # the rest is checked at once, as a later request would be
                    preparation = plan_preparation(stored.followed_by(series.take(sound)), signal)
                    rest = series.take(range(row + 1, len(series)))
                    return retakes + _against(preparation, signal, rest)
        return retakes

    def _plan_of(self, id: str, _document_id: str) -> Preparation:
        data = self._datasets.load(id).data
        if len(data) < PLANNING_SERIES:  # raised, so that it is not cached
            raise Refusal("too_few_subjects", "Most of the series so far were retakes.")
        return plan_preparation(data.series.take(range(PLANNING_SERIES)), data.known_signal())


def _room_for(dataset: Any, series: SeriesSet) -> tuple[range, int]:
    """Their positions, and the length of the longest appended series with them."""
    start, summary = dataset["appended"], dataset["summary"]
    end = start + len(series)
    longest = max(dataset["longest_appended"], int(series.lengths.max()))
    if end > MAX_APPENDED:
        raise Conflict(
            "dataset_full", f"A dataset takes {MAX_APPENDED:,} appended series. Begin another one."
        )
    length = max(longest, summary["max_samples"])
    check_size(summary["series_count"] + end, length, len(series.variables))
    return range(start, end), longest


def _of_request(request_id: str) -> Query:
    own = record_queries.in_request(request_id, appended_series)
    return select(appended_series).where(*own).order_by(appended_series.c.id)


def _check_open(dataset: Any, origin: Origin) -> None:
    if origin.caller.role == "station" and not dataset["open_to_stations"]:
        raise Forbidden(
            "dataset_closed",
            "This dataset takes no series from stations. Ask an analyst to open it.",
        )


def _checked(summary: dict[str, Any], request: AppendRequest) -> SeriesSet:
    for field in ("signal", "protocol"):
        if summary[field] and getattr(request, field) not in (None, summary[field]):
            raise Refusal(
                f"{field}_mismatch",
                f"The curves' {field} is {getattr(request, field)!r}, but the dataset's is "
                f"{summary[field]!r}. Use a dataset of the same {field}.",
            )
    series, variables = to_series_set([request], partial(_times_for, summary)), summary["variables"]
    if series.values.shape[1] > MAX_SAMPLES:
        raise Refusal("too_much_data", f"An appended series has at most {MAX_SAMPLES:,} samples.")
    if len(series.variables) != len(variables):
        raise Refusal(
            "variable_mismatch",
            f"The series have the variables {list(series.variables)}, but the dataset has "
            f"{variables}. Send exactly those; an empty dataset is told them in `variables`.",
        )
    Data(series, summary["signal"]).check_times()
    return series.with_variables(variables) if request.variables else series


def _times_for(summary: dict[str, Any], length: int, _onset: float) -> Floats:
    if len(times := summary.get("times") or ()) == length:
        return np.array(times)
    if summary["signal"] == "generic" and not (times or summary["time_range"]):
        return np.arange(1.0, length + 1)
    raise Refusal("times_missing", "has no `times`. Send one time for each sample.")


def _against(preparation: Preparation, signal: Signal, series: SeriesSet) -> list[_Retake]:
    # The first series may have been longer than the rest will be.
    enough = LEAST_SPAN * np.ptp(preparation.times)
    return [
        _alone(signal, series.take([row]))
        if own and own["reasons"] == ["too_short"] and np.ptp(series.times_of(row)) > enough
        else own
        for row, own in enumerate(_faults(preparation, series))
    ]


def _alone(signal: Signal, series: SeriesSet) -> _Retake:
    try:
        return _faults(plan_preparation(series, signal), series)[0]
    except Refusal as refusal:
        reason = _FAULT_OF.get(refusal.code, refusal.code)
        message = retake_message([reason]) if reason in RETAKE_ADVICE else refusal.detail
        return {"reasons": [reason], "message": message}


def _faults(preparation: Preparation, series: SeriesSet) -> list[_Retake]:
    measured = Measured.of(preparation.apply(series))
    reasons = (
        None if sound else measured.reasons(row) for row, sound in enumerate(measured.judged)
    )
    return [{"reasons": own, "message": retake_message(own)} if own else None for own in reasons]


def _answer(stored: Sequence[Any]) -> Appended:
    added = {"decision": "added", "reasons": [], "message": "Added to the dataset."}
    results = [
        AppendedSeries(
            series_id=row["series_id"],
            subject=row["subject"],
            **({"decision": "retake"} | orjson.loads(row["retake"]) if row["retake"] else added),
        )
        for row in stored
    ]
    return Appended(added=sum(not row["retake"] for row in stored), results=results)
