"""The finishing of the OpenAPI document: keys, typed errors, and names that suit an SDK."""

import re
from typing import Any

import orjson

from api.problems import MEDIA_TYPE, Problem

_ERRORS = {
    "400": "The body cannot be read.",
    "401": "No key, or an unknown or revoked one.",
    "403": "The key's role may not do this.",
    "404": "Something named does not exist.",
    "409": "It conflicts with what is stored.",
    "413": "The body is too large.",
    "422": "The input cannot be used.",
    "429": "The job queue is full. See `Retry-After`.",
    "503": "The database is unavailable. See `Retry-After`.",
}
_OF_READS = ("401", "403", "404", "422", "503")
_PROBLEM = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}


def finish(document: dict[str, Any]) -> dict[str, Any]:
    # Pydantic calls a page of jobs `Page_Job_`.
    document = orjson.loads(re.sub(rb"Page[_\[](\w+)[_\]]", rb"\1Page", orjson.dumps(document)))
    components = document["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    schemas = components["schemas"]
    schemas["Problem"] = Problem.model_json_schema(mode="serialization")
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            statuses = ["503"] if path == "/readyz" else []
            if "x-roles" in operation:
                operation["security"] = [{"key": []}]
                statuses = list(_OF_READS if method == "get" else _ERRORS)
            for status in statuses:
                operation["responses"][status] = {
                    "description": _ERRORS[status],
                    "content": _PROBLEM,
                }
    return document
