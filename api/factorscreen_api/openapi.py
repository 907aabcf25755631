"""Post-processing of the OpenAPI document: keys, errors, and names and types that suit an SDK."""

import re
from collections.abc import Iterator
from math import inf
from typing import Any, get_args

import orjson

from factorscreen.methods.class_model import DISTANCES, SIGNS, Promise, Rule
from factorscreen.methods.extraction import Extraction
from factorscreen.models.measuring import RETAKE_ADVICE
from factorscreen.models.verdicts import Decision
from factorscreen.resources.drift import DriftStatus
from factorscreen.resources.jobs import JobStatus
from factorscreen.resources.keys import Role
from factorscreen.resources.scopes import Clock
from factorscreen.resources.screenings import Outcome
from factorscreen.series.readers.options import Shape
from factorscreen.series.series_set import Signal
from factorscreen_api.problems import MEDIA_TYPE, Problem

Node = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
# Names that TypeScript, the DOM, Java or a generator's own code has taken.
_RENAMED = {
    "Key": "ApiKeyInfo",
    "Parameter": "ReflexParameter",
    "Record": "ScreeningRecord",
    "Report": "FitReport",
    "Source": "FileSource",
    "StoredModel": "ClassModel",
}
# Without a name, a generator makes a type of its own for each field that has one of these.
_ENUMS = {
    "Decision": Decision,
    "DriftStatus": DriftStatus,
    "Extraction": Extraction,
    "JobStatus": JobStatus,
    "Outcome": Outcome,
    "PromisedTo": Promise,
    "RecordClock": Clock,
    "Role": Role,
    "Rule": Rule,
    "Signal": Signal,
    "TableLayout": Shape,
}
_ERRORS = {
    "400": "The body cannot be read.",
    "401": "No key, or an unknown or revoked one.",
    "403": "The key's role is not one of: {roles}.",
    "404": "Something named does not exist.",
    "409": "It conflicts with what is stored.",
    "413": "The body is too large, or the request needs too much memory.",
    "415": "The body is compressed, or is JSON that is not in UTF-8.",
    "422": "The input cannot be used.",
    "429": "Too many requests or jobs are under way. See `Retry-After`.",
    "500": "A fault of the service. Its log has the answer's `X-Request-Id`.",
    "503": "The service cannot do this just now. See `Retry-After`.",
    "507": "A disk is too full for this.",
}
_OF_READS = ("401", "403", "404", "422", "429", "500", "503")


def finish(document: Node) -> Node:
    document = _renamed(document)
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schemas = components["schemas"]
    schemas["Problem"] = Problem.model_json_schema(mode="serialization")
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    for name, schema in schemas.items():
        schema["title"] = name
        for field in schema.get("properties", {}).values():
            field.pop("title", None)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _add_errors(path, method, operation)
            _tidy(operation, schemas)
    _type_reasons(schemas)
    _name_enums(document)
    _size_numbers(document)
    return document


def _renamed(document: Node) -> Node:
    def renamed(name: str) -> str:
        # Pydantic calls a page of jobs `Page_Job_`.
        page = re.fullmatch(r"Page_(\w+)_", name)
        return f"{renamed(page[1])}Page" if page else _RENAMED.get(name, name)

    document = orjson.loads(orjson.dumps(document))
    for node in _nodes(document):
        if "$ref" in node:
            node["$ref"] = _SCHEMAS + renamed(node["$ref"].removeprefix(_SCHEMAS))
    components = document["components"]
    components["schemas"] = {renamed(name): own for name, own in components["schemas"].items()}
    return document


def _add_errors(path: str, method: str, operation: Node) -> None:
    statuses = ["503"] if path == "/readyz" else []
    if roles := operation.get("x-roles", ()):
        operation["security"] = [{"key": []}]
        statuses = list(_OF_READS if method == "get" else _ERRORS)
    for status in statuses:
        operation["responses"][status] = {
            "description": _ERRORS[status].format(roles=", ".join(roles)),
            "content": {MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}Problem"}}},
        }


def _tidy(operation: Node, schemas: Node) -> None:
    words = operation["operationId"].replace("_", " ").capitalize()
    operation["summary"] = re.sub(r"\b(pca|ssa|csv)\b", lambda word: word[0].upper(), words)
    # Text has no null: a parameter or a form's field is sent, or left out.
    fields = [parameter["schema"] for parameter in operation.get("parameters", ())]
    if form := operation.get("requestBody", {}).get("content", {}).get("multipart/form-data"):
        fields += schemas[form["schema"]["$ref"].removeprefix(_SCHEMAS)]["properties"].values()
    for field in fields:
        field.pop("title", None)
        if field.get("anyOf", [])[1:] == [{"type": "null"}]:
            field |= field.pop("anyOf")[0]


def _type_reasons(schemas: Node) -> None:
    """An open enum: a closed one would make a generated client fail on a reason added later."""
    for schema in schemas.values():
        if "items" in (reasons := schema.get("properties", {}).get("reasons", {})):
            reasons["items"] = {"$ref": f"{_SCHEMAS}Reason"}
    schemas["KnownReason"] = {
        "title": "KnownReason",
        "description": "The limits that a `non_member` can pass, and the faults of a `retake`.",
        "type": "string",
        "enum": [*DISTANCES, *(f"sign:{sign}" for sign in SIGNS), *RETAKE_ADVICE],
    }
    schemas["Reason"] = {
        "title": "Reason",
        "description": "A known reason, `ratio:LABEL` for likeness to the class LABEL, or a reason "
        "that a later release adds.",
        "anyOf": [{"$ref": f"{_SCHEMAS}KnownReason"}, {"type": "string"}],
    }


def _size_numbers(document: Node) -> None:
    """Without a format, generators take 32 bits, which round a Unix time to two minutes."""
    for node in _nodes(document):
        if node.get("type") == "number":
            node["format"] = "double"
        elif node.get("type") == "integer":
            node["format"] = "int32" if node.get("maximum", inf) < 2**31 else "int64"


def _name_enums(document: Node) -> None:
    names = {get_args(literal): name for name, literal in _ENUMS.items()}
    for node in _nodes(document):
        if name := names.get(tuple(node.get("enum", ()))):
            del node["enum"], node["type"]
            node["$ref"] = _SCHEMAS + name
    named = {name: {"title": name, "type": "string", "enum": [*own]} for own, name in names.items()}
    components = document["components"]
    components["schemas"] = dict(sorted((components["schemas"] | named).items()))


def _nodes(tree: object) -> Iterator[Node]:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _nodes(branch)
