"""Evaluation, as a job: how one model version decides on a labelled dataset."""

from typing import Any

from factorscreen.arrays import Progress
from factorscreen.errors import Refusal
from factorscreen.models.cohorts import check_known
from factorscreen.models.confusion import Decisions
from factorscreen.models.curves import series_for
from factorscreen.resources.evaluations import EvaluationRequest, Outcome
from factorscreen.resources.jobs import Job
from factorscreen.series.series_set import SeriesSet
from factorscreen.series.summary import subjects_in
from factorscreen.server.datasets import Datasets, LoadedDataset
from factorscreen.server.jobs.child import Publish
from factorscreen.server.jobs.queue import JobQueue
from factorscreen.server.models.catalog import Catalog, Version
from factorscreen.server.results import Results

EVALUATION = "evaluation"
MAX_LABELS = 100


class Evaluations:
    def __init__(
        self, datasets: Datasets, catalog: Catalog, results: Results, jobs: JobQueue
    ) -> None:
        self._datasets = datasets
        self._catalog = catalog
        self._results = results
        self._jobs = jobs

    def submit(self, request: EvaluationRequest) -> Job:
        version, _, series = self._inputs(request)
        labels = _reference_labels(request, version, series)
        # Settled now, so that an activation meanwhile does not change the question.
        cases = _case_labels(request, labels, version, series)
        settled = {"version": version.number, "labels": labels, "cases": cases}
        return self._jobs.submit(EVALUATION, request.model_copy(update=settled))

    def run(self, stored: Any, _progress: Progress) -> Publish:
        request = EvaluationRequest.model_validate(stored)
        version, dataset, series = self._inputs(request)
        overlap, warnings = self._overlap(version, dataset)
        if request.labels and set(request.labels).isdisjoint(series.labels):
            warnings.append(
                f"No curve has a label of the reference class, {request.labels}, so none counts "
                "as sound. If some should be members, name their labels in `labels`."
            )
        if request.cases and len(request.cases) > 1:
            warnings.append(
                f"The sensitivity pools the labels {request.cases}; `cases` chooses them."
            )
        outcome = Outcome(
            model=version.name,
            version=version.number,
            overlapping_subjects=overlap,
            warnings=warnings,
            **Decisions(version.screener, series, request.labels or [None]).rates(
                request.cases or []
            ),
        )
        return self._results.stage(EVALUATION, "/v1/evaluations", request, dataset, outcome)

    def _inputs(self, request: EvaluationRequest) -> tuple[Version, LoadedDataset, SeriesSet]:
        version = self._catalog.version(request.model, request.version)
        dataset = self._datasets.load(request.dataset_id)
        series = series_for(version.screener, dataset.data)
        return version, dataset, series

    def _overlap(self, version: Version, dataset: LoadedDataset) -> tuple[int | None, list[str]]:
        trained, tested = self._catalog.subjects(version), subjects_in(dataset.data.series)
        shared = len(set(trained) & set(tested)) if trained and tested else None
        flattering = "so these rates are likely better than new people will get."
        if shared:
            return shared, [
                f"{shared} of the {len(tested)} subjects were in the cohort, {flattering}"
            ]
        if version.options.get("dataset_id") == dataset.id:
            return shared, [f"The model was fitted on this dataset, {flattering}"]
        if shared is None:
            return None, [
                "Overlap with the cohort is unknown: the model or the data name no subjects."
            ]
        return 0, []


def _reference_labels(
    request: EvaluationRequest, version: Version, series: SeriesSet
) -> list[str] | None:
    present, baseline = set(series.labels), version.screener.baseline_label
    if len(present) > MAX_LABELS:
        raise Refusal(
            "too_many_labels", f"An evaluation takes at most {MAX_LABELS} labels. Pool some."
        )
    check_known(series, "labels", request.labels or ())
    check_known(series, "baseline_label", filter(None, [baseline]))
    labels = request.labels or version.options.get("labels")
    if labels is None and present != {None}:
        raise Refusal(
            "labels_required",
            "The model's cohort had no labels. Name in `labels` those that should be members.",
        )
    return labels


def _case_labels(
    request: EvaluationRequest, labels: list[str] | None, version: Version, series: SeriesSet
) -> list[str] | None:
    check_known(series, "cases", request.cases or ())
    sound = {*(labels or ()), version.screener.baseline_label}
    if both := sound.intersection(request.cases or ()):
        raise Refusal(
            "label_in_two_classes",
            f"{both.pop()!r} is in `cases` and also the reference or the baseline. Name it once.",
        )
    return request.cases or sorted(filter(None, set(series.labels) - sound)) or None
