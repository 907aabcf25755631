"""From a file to a decision with the generated Python client: scenario.py URL KEY COHORT SHIFT"""

import json
import sys
from pathlib import Path

from factorscreen_client import AuthenticatedClient, models
from factorscreen_client.api.analyses import download_npz, get_pca, run_pca
from factorscreen_client.api.datasets import list_series, upload_dataset
from factorscreen_client.api.jobs import get_job
from factorscreen_client.api.models import export_version, fit_model, get_version, import_version
from factorscreen_client.api.screenings import get_screening, screen, screen_file
from factorscreen_client.types import File

url, key, cohort, shift = sys.argv[1:]
client = AuthenticatedClient(url, key, raise_on_unexpected_status=True)


def call(operation, expected, *path, **arguments):
    answer = operation.sync(*path, client=client, **arguments)
    assert isinstance(answer, expected), answer
    return answer


def finish(job):
    job = call(get_job, models.Job, job.id, wait=170)
    assert job.status is models.JobStatus.SUCCEEDED, job
    return job.result_url.rpartition("/")[2]


def as_file(name):
    return File(Path(name).read_bytes(), Path(name).name)


form = models.DatasetForm(file=as_file(cohort), signal=models.Signal.PUPIL_MM, header=True, onset=0)
dataset = call(upload_dataset, models.Dataset, body=form)
request = models.FitRequest(name="python", dataset_id=dataset.id, labels=["healthy"])
number = int(finish(call(fit_model, models.Job, body=request)))
version = call(get_version, models.ModelVersion, "python", number)

first = call(list_series, models.SeriesPage, dataset.id, limit=1).items[0]
curves = [first.values, [value / 4 for value in first.values], [None] * len(first.values)]
body = models.ScreeningRequest(series=[models.SeriesInput(values=curve) for curve in curves])
answer = call(screen, models.Answer, "python", body=body, idempotency_key="python-1")
record = call(get_screening, models.ScreeningRecord, answer.results[1].id)
from_file = call(screen_file, models.FileAnswer, "python", body=models.FileForm(as_file(shift)))
problem = call(screen, models.Problem, "no such model", body=body)

exported = call(export_version, models.ModelFile, "python", number)
imported = call(import_version, models.ModelVersion, "python copy", body=exported)
assert imported.means == version.means

pca_id = finish(call(run_pca, models.Job, body=models.PcaOptions(dataset.id, components=2)))
assert len(call(get_pca, models.PcaAnalysis, pca_id).eigenvalues) == 2
assert call(download_npz, File, models.AnalysisKind.PCA, pca_id).payload.read(2) == b"PK"

seen = {
    "series": dataset.series_count,
    "subjects": version.report.subjects,
    "decisions": [result.decision for result in answer.results],
    "known_reason": any(reason is models.KnownReason.CHI2_F for reason in record.reasons),
    "later_reason": "too_much_lost" in answer.results[2].reasons,
    "recorded": record.decision,
    "from_file": [result.decision for result in from_file.results],
    "problem": [problem.status, problem.code],
}
print(json.dumps(seen))
