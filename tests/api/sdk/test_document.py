"""The OpenAPI document is current, and has the form that generators need."""

import json
import re

import pytest
from jsonschema_rs import Draft202012Validator

from factorscreen.series.faults import Fault
from factorscreen_api.app import create_routes
from tests.installing import ROOT

TAKEN = {"Error", "File", "Key", "Model", "Object", "Record", "Report", "Request", "Response"}


@pytest.fixture(scope="module")
def document():
    return create_routes().openapi()


@pytest.fixture(scope="module")
def operations(document):
    return [operation for item in document["paths"].values() for operation in item.values()]


def body_schemas(document, operations, media_type):
    bodies = (o.get("requestBody", {}).get("content", {}).get(media_type) for o in operations)
    names = {body["schema"]["$ref"].rpartition("/")[2] for body in bodies if body}
    assert names
    return {name: document["components"]["schemas"][name] for name in names}


def test_the_committed_document_is_current(document):
    if json.loads((ROOT / "openapi.json").read_text()) != document:
        pytest.fail("openapi.json is stale. Run `make openapi`, and commit it.")


def test_operation_ids_are_short_and_distinct(operations):
    ids = [operation["operationId"] for operation in operations]
    assert len(set(ids)) == len(ids)
    assert [id for id in ids if not re.fullmatch(r"[a-z_]{4,24}", id)] == []


def test_every_schema_has_a_plain_name_of_its_own(document):
    names = set(document["components"]["schemas"])
    assert [name for name in names if not re.fullmatch(r"[A-Z][A-Za-z]+", name)] == []
    assert not names & TAKEN
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document))) == names


def test_each_request_and_answer_has_one_content_type(operations):
    for operation in operations:
        for part in (operation.get("requestBody", {}), *operation["responses"].values()):
            assert len(part.get("content", [None])) == 1, operation["operationId"]


def test_every_error_is_a_problem(operations):
    problem = {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for operation in operations:
        errors = {s: a["content"] for s, a in operation["responses"].items() if s >= "400"}
        assert all(content == problem for content in errors.values())
        assert ("401" in errors) == ("security" in operation)


def test_uploads_are_files_beside_plain_fields(document, operations):
    for schema in body_schemas(document, operations, "multipart/form-data").values():
        assert schema["properties"]["file"] == {"type": "string", "format": "binary"}
        assert "anyOf" not in json.dumps(schema)


def test_every_request_has_an_example_that_fits_it(document, operations):
    schemas = body_schemas(document, operations, "application/json")
    del schemas["ModelFile"]  # nobody writes one by hand
    for schema in schemas.values():
        validator = Draft202012Validator(schema | {"components": document["components"]})
        validator.validate(schema["examples"][0])


def nodes_of_type(tree, type):
    if isinstance(tree, dict):
        yield from [tree] * (tree.get("type") == type)
        tree = list(tree.values())
    for branch in tree if isinstance(tree, list) else ():
        yield from nodes_of_type(branch, type)


def test_no_number_is_left_to_a_generators_32_bits(document):
    assert {node.get("format") for node in nodes_of_type(document, "number")} == {"double"}
    for node in nodes_of_type(document, "integer"):
        assert node["format"] == "int64" or node["maximum"] < 2**31


def test_reasons_are_named_and_may_be_added_to(document):
    schemas = document["components"]["schemas"]
    known = {fault.name.lower() for fault in Fault}
    known |= {"no_baseline", "chi2_u", "chi2_f", "chi2_pattern"}
    assert known <= set(schemas["KnownReason"]["enum"])
    for name in ("ScreeningResult", "ScreeningRecord", "ExcludedCurve"):
        reasons = schemas[name]["properties"]["reasons"]
        assert reasons["items"] == {"$ref": "#/components/schemas/Reason"}
        validator = Draft202012Validator(reasons | {"components": document["components"]})
        validator.validate([*known, "ratio:weak", "not_yet_thought_of"])
