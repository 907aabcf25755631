"""Refuse a cohort that was put together from passed records alone.

Such a cohort lacks the tail on which the limits are set. Its model rejects several times the
promised share of healthy people, and its report cannot know.
"""

import numpy as np
from scipy.special import bdtr
from sqlalchemy import func, select

from factorscreen.errors import Refusal
from factorscreen.models.cohorts import rows_labelled
from factorscreen.models.leaving_out import excluded_numbers
from factorscreen.models.options import FitOptions
from factorscreen.server.datasets import LoadedDataset
from factorscreen.server.service import Service
from factorscreen.server.store import record_queries
from factorscreen.server.store.packing import samples_in
from factorscreen.server.store.tables import datasets, finished, screenings

SAMPLE_CURVES, RECORDS_EACH, LATEST_RECORDS = 600, 400, 5000
LEAST_SHARE, CHANCE = 0.25, 0.01
"""Refused with under this share of the failures that a fair sample would hold, unless by chance."""

_FOUND = ("id", "samples", "label", "version_id", "model", "recorded", "decision", "outcome")


def check_failures_are_in(service: Service, dataset: LoadedDataset, options: FitOptions) -> None:
    """A sample of the reference is looked for among the records, by id or by its exact values."""
    series = dataset.data.series
    excluded = np.array(excluded_numbers(series, options), int) - 1
    rows = np.setdiff1d(rows_labelled(series, options.labels), excluded)
    rows = np.random.default_rng(0).permutation(rows)[:SAMPLE_CURVES].tolist()
    keys = [_key(series.values[row, : series.lengths[row]]) for row in rows]
    curves, by_id = set(keys), dict(zip((series.ids[row] for row in rows), keys, strict=True))
    columns = record_queries.newest_first(select(*(screenings.c[name] for name in _FOUND)))
    columns = columns.where(finished(screenings))
    if not service.database.get(datasets, id=dataset.id)["appended"]:
        columns = columns.where(screenings.c.id < dataset.id)  # later records are not its source
    subjects = {series.subjects[row] for row in rows} - {None}
    queries = [columns.limit(LATEST_RECORDS)]
    queries += [columns.filter_by(subject=subject).limit(RECORDS_EACH) for subject in subjects]
    found = {}
    with service.database.read() as connection:
        for query in queries:
            for record in connection.execute(query):
                key = by_id.get(record.id) or _key(samples_in(record.samples))
                if key in curves and record.decision != "retake":
                    found[key] = record
    if 2 * len(found) < len(curves) or not found:
        return
    records = list(found.values())
    times, column = [record.recorded for record in records], screenings.c
    unconfirmed = func.coalesce(column.outcome, "cleared") == "cleared"
    of_those_days = select(
        func.count(), func.count().filter(column.decision == "non_member")
    ).where(
        column.recorded.between(min(times), max(times)),
        column.model.in_({record.model for record in records}),
        column.decision != "retake",
        # Curves that were sent under another label, as in a trial, are another class.
        func.coalesce(column.label, "").in_({record.label or "" for record in records}),
        unconfirmed,
        finished(screenings),
    )
    with service.database.read() as connection:
        judged, failures = connection.execute(of_those_days).one()
    failed = sum(r.decision == "non_member" and r.outcome != "confirmed" for r in records)
    share = min(len(records) / max(judged, 1), 1)
    then = (service.catalog.by_id(record.version_id).options for record in records)
    fair = min(share * failures, sum(own["false_alarm_rate"] for own in then))
    if failed < LEAST_SHARE * fair and bdtr(failed, failures, share) < CHANCE:
        raise Refusal(
            "passed_records_only",
            "The cohort is made of screenings that passed, without the unconfirmed failures of "
            "the same days. A model of it would reject far more healthy people than its report "
            "says. Make the dataset with POST /v1/datasets/from-records, which keeps those "
            "failures, and exclude only faulty recordings.",
        )


def _key(samples: np.ndarray) -> int:
    """Alike for every spelling of NaN and of zero."""
    return hash((np.nan_to_num(samples) + 0.0).tobytes())
