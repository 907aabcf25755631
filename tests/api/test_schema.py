"""schemathesis against every operation: no 5xx, and no answer outside the schema.

Generated requests alone would meet little but 404 and 422. So most are aimed at things that
exist, and graft some generated fields onto a request that is known to be sound.
FACTORSCREEN_TEST_EXAMPLES raises the number of requests for an operation.
"""

import os

import numpy as np
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks
from schemathesis.core import NOT_SET

from factorscreen.analyses.kinds import KINDS
from factorscreen_api.app import create_routes
from tests.acceptance.receiver import Receiver
from tests.acceptance.support import ADMIN_KEY, Server, eventually, finished, new_database, ok
from tests.fixtures.populate import GENERIC, PUPILS, SUBJECT, populate

EXAMPLES = int(os.environ.get("FACTORSCREEN_TEST_EXAMPLES", 12))
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
CONFIG = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
SCHEMA = schemathesis.openapi.from_dict(create_routes().openapi(), config=CONFIG)
# Deletions last, and of those the erasure, which takes results with it.
OPERATIONS = sorted(
    (result.ok() for result in SCHEMA.get_all_operations()),
    key=lambda operation: (operation.method.upper() == "DELETE", "/subjects/" in operation.path),
)


@pytest.fixture(scope="module", params=[2, pytest.param(EXAMPLES, marks=pytest.mark.slow)])
def examples(request):
    return request.param


@pytest.fixture(scope="module")
def server(tmp_path_factory, examples):
    """A new one for each round of `examples`, since a round ends by deleting what it needs."""
    folder = tmp_path_factory.mktemp("schema")
    with new_database(folder) as url, Server(folder, url, job_seconds=60) as running:
        yield running


@pytest.fixture(scope="module")
def contents(server):
    return populate(server)


@pytest.fixture(scope="module")
def receiver():
    with Receiver(status=500) as running:
        yield running


@pytest.fixture(scope="module")
def webhook(server, receiver):
    """The path parameters of a webhook, and of one of its deliveries that has failed."""
    path = receiver.subscribe(server.admin, "job.ended")
    delivery = ok(server.admin.post(f"{path}/test"), 202)
    eventually(lambda: ok(server.admin.get(f"{path}/deliveries?status=failed"))["items"])
    return {"id": path.rpartition("/")[2], "delivery_id": delivery["id"]}


@pytest.fixture(scope="module")
def bodies(server, contents, receiver):
    """A sound body for each operation that takes one."""
    curve = contents.curves[PUPILS][0]
    rows = "".join(f"{t},{v}\n" for t, v in zip(curve["times"], curve["values"], strict=True))
    file = f"time,value\n{rows}".encode()
    analyses = {f"run_{k.replace('-', '_')}": contents.analysis_request(k) for k in KINDS}
    scoring = ("transform_pca", "transform_factor", "transform_lagged_pca", "download_scores")
    analyses |= {name: {"dataset_id": contents.matrix_dataset} for name in scoring}
    return analyses | {
        "screen": {"series": [curve]},
        "screen_file": {"file": file},
        "set_outcome": {"outcome": "cleared"},
        "create_dataset": {"name": "more", "signal": "pupil_mm", "series": [curve]},
        "upload_dataset": {"file": file, "signal": "pupil_mm"},
        "fit_model": {"name": "more", "dataset_id": contents.pupil_dataset, "labels": ["again"]},
        "activate_version": {"version": 1},
        "import_version": ok(server.admin.get(f"/v1/models/{GENERIC}/versions/1/export")),
        "simulate": {},
        "acknowledge_drift": {"station": contents.station_key["station"]},
        "recalibrate": {"false_alarm_rate": 0.1},
        "append_series": {"series": [curve]},
        "open_or_close_dataset": {"open_to_stations": True},
        "create_from_records": {"name": "more", "model": PUPILS},
        "create_webhook": {"url": receiver.url, "events": ["job.ended"]},
        "enrol": {"series": [curve]},
        "evaluate": {"model": PUPILS, "dataset_id": contents.pupil_dataset},
        "create_key": {"name": "more", "role": "station"},
    }


def real_path(operation, contents, webhook):
    resource, *rest = operation.path.split("/")[2:] or [""]
    kind = rest[0] if rest and rest[0] in KINDS else "pca"
    ids = {
        "screenings": contents.screening_id,
        "datasets": contents.matrix_dataset,
        "jobs": contents.cancelled_job,
        "evaluations": contents.evaluation_id,
        "analyses": contents.analysis_ids[kind],
        "keys": contents.station_key["id"],
    }
    if name_of(operation) == "append_series":
        ids["datasets"] = contents.pupil_dataset
    spare = name_of(operation) in ("import_version", "delete_model")
    real = {"name": "spare" if spare else PUPILS, "version": 1, "subject": SUBJECT, "kind": kind}
    real |= webhook if resource == "webhooks" else {"id": ids.get(resource)}
    return {name: value for name, value in real.items() if f"{{{name}}}" in operation.path}


def name_of(operation):
    return operation.definition.raw["operationId"]


def edits(node):
    """Copies of a JSON tree, each with one part replaced."""
    yield from (None, 0, -1, 10**30, 1e308, "x", [])
    if isinstance(node, dict) and "dtype" in node:
        values = np.array(node["values"], float)
        for array in (
            values[:1],
            values[..., :0],
            values[::-1],
            values * 0,
            -values,
            values + 1e300,
        ):
            yield node | {"dtype": "float64", "shape": array.shape, "values": array.tolist()}
    elif isinstance(node, dict):
        for name, value in node.items():
            yield from (node | {name: edit} for edit in edits(value))
    elif isinstance(node, list) and node:
        yield node * 2
        yield from ([edit, *node[1:]] for edit in edits(node[0]))


@pytest.mark.parametrize("name", [PUPILS, GENERIC])
def test_an_edited_model_file_is_refused_or_usable(server, contents, name, examples):
    client = server.admin
    files = list(edits(ok(client.get(f"/v1/models/{name}/versions/1/export"))))
    faults = []
    for number in np.random.default_rng(0).permutation(len(files))[: 8 * examples]:
        path = f"/v1/models/{name}-{number}"
        answers = [client.post(f"{path}/versions", json=files[number])]
        if answers[0].is_success:
            for one in contents.baselines.get(name, ())[:1]:
                answers.append(client.put(f"{path}/baselines/{SUBJECT}", json={"series": [one]}))
            screened = client.post(f"{path}/screenings", json={"series": contents.curves[name]})
            for result in screened.json().get("results", ())[:1]:
                answers.append(client.get(f"/v1/screenings/{result['id']}"))
            simulated = client.post(f"{path}/versions/1/simulations", json={})
            answers += [screened, simulated, client.get(f"{path}/drift")]
        faults += [(answer.url.path, answer.text) for answer in answers if answer.is_server_error]
    assert not faults


@pytest.mark.parametrize("operation", OPERATIONS, ids=name_of)
def test_answers_keep_to_the_schema(server, contents, bodies, webhook, operation, examples):
    path, body = real_path(operation, contents, webhook), bodies.get(name_of(operation), NOT_SET)

    def call(case):
        if isinstance(case.body, dict) and "url" in case.body:  # or the worker would dial it
            case.body["url"] = bodies["create_webhook"]["url"]
        headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
        answer = case.call_and_validate(server.url, headers=headers, checks=CHECKS, timeout=180)
        if answer.status_code == 202 and "/webhooks/" not in operation.path:
            check_job(answer.json())
        return answer

    def check_job(job):
        job = finished(server.admin, job)
        assert not job["error"] or job["error"]["code"] not in ("internal_error", "worker_lost")
        if job["result_url"]:
            reading = SCHEMA.find_operation_by_path("GET", job["result_url"])
            reading.validate_response(server.admin.get(job["result_url"]))

    @settings(
        max_examples=examples,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],  # a request changes the server, so it cannot be shrunk
    )
    @given(st.one_of([operation.as_strategy(mode) for mode in GenerationMode]), st.data())
    def fuzz(case, data):
        if data.draw(st.integers(0, 3)) < 3:
            case.path_parameters = path
            if isinstance(case.body, dict) and case.body:
                grafts = data.draw(st.sets(st.sampled_from(sorted(case.body)), max_size=3))
                case.body = body | {name: case.body[name] for name in grafts}
        call(case)

    query = {"until": "2020-01-01T00:00:00Z"} if name_of(operation) == "delete_screenings" else {}
    sound = call(operation.Case(path_parameters=path, query=query, body=body))
    assert sound.status_code < 300, sound.text
    fuzz()
