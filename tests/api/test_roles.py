"""Every route of the OpenAPI document, with every role and with no key."""

import re

import pytest

from factorscreen_api.app import create_routes
from tests.acceptance.support import ok

# Written here, not read from the routes: a new route fails the tests until it is listed.
TABLE = {
    "admin supervisor": """
        PUT /v1/screenings/{id}/outcome
    """,
    "anyone": """
        GET /healthz
        GET /readyz
    """,
    "admin analyst station": """
        POST /v1/models/{name}/screenings
        POST /v1/models/{name}/screenings/upload
        POST /v1/datasets/{id}/series
    """,
    "admin analyst station supervisor": """
        GET /v1/screenings
        GET /v1/screenings/csv
        GET /v1/screenings/choices
        GET /v1/screenings/{id}
        GET /v1/retakes
        GET /v1/caller
    """,
    "admin": """
        DELETE /v1/screenings
        DELETE /v1/subjects/{subject}
        POST /v1/models/{name}/drift/acknowledgements
        POST /v1/keys
        GET /v1/keys
        DELETE /v1/keys/{id}
        POST /v1/webhooks
        GET /v1/webhooks
        GET /v1/webhooks/{id}
        DELETE /v1/webhooks/{id}
        POST /v1/webhooks/{id}/test
        GET /v1/webhooks/{id}/deliveries
        GET /v1/webhooks/{id}/deliveries/{delivery_id}
        POST /v1/webhooks/{id}/deliveries/{delivery_id}/retry
        GET /v1/audit
    """,
    "admin analyst supervisor": """
        GET /v1/models
        GET /v1/models/{name}
        GET /v1/models/{name}/versions
        GET /v1/models/{name}/versions/{version}
        GET /v1/models/{name}/versions/{version}/export
        GET /v1/models/{name}/versions/{version}/refit
        GET /v1/models/{name}/versions/{version}/replay
        GET /v1/models/{name}/drift
        GET /v1/models/{name}/people
        GET /v1/models/{name}/people/{subject}
        GET /v1/models/{name}/baselines/{subject}
        GET /v1/models/{name}/performance
        GET /v1/models/{name}/baselines
        GET /v1/evaluations
        GET /v1/evaluations/{id}
    """,
    "admin analyst": """
        POST /v1/datasets
        GET /v1/datasets
        POST /v1/datasets/upload
        POST /v1/datasets/from-records
        PATCH /v1/datasets/{id}
        GET /v1/datasets/{id}
        DELETE /v1/datasets/{id}
        GET /v1/datasets/{id}/series
        POST /v1/models
        DELETE /v1/models/{name}
        PUT /v1/models/{name}/active
        POST /v1/models/{name}/versions
        POST /v1/models/{name}/versions/{version}/recalibrations
        POST /v1/models/{name}/versions/{version}/simulations
        PUT /v1/models/{name}/baselines/{subject}
        DELETE /v1/models/{name}/baselines/{subject}
        GET /v1/jobs
        GET /v1/jobs/{id}
        POST /v1/jobs/{id}/cancel
        POST /v1/evaluations
        DELETE /v1/evaluations/{id}
        POST /v1/analyses/pca
        GET /v1/analyses/pca/{id}
        POST /v1/analyses/pca/{id}/transform
        POST /v1/analyses/factor
        GET /v1/analyses/factor/{id}
        POST /v1/analyses/factor/{id}/transform
        POST /v1/analyses/lagged-pca
        GET /v1/analyses/lagged-pca/{id}
        POST /v1/analyses/lagged-pca/{id}/transform
        POST /v1/analyses/ssa
        GET /v1/analyses/ssa/{id}
        POST /v1/analyses/orbit
        GET /v1/analyses/orbit/{id}
        POST /v1/analyses/factorization
        GET /v1/analyses/factorization/{id}
        GET /v1/analyses
        GET /v1/analyses/{kind}/{id}/csv
        POST /v1/analyses/{kind}/{id}/transform/csv
        GET /v1/analyses/{kind}/{id}/npz
        DELETE /v1/analyses/{kind}/{id}
        GET /metrics
    """,
}
ROLES_OF = {
    route.strip(): roles.split()
    for roles, routes in TABLE.items()
    for route in routes.strip().splitlines()
}


def closed_to(role):
    return [route for route, roles in ROLES_OF.items() if not {role, "anyone"} & set(roles)]


def test_the_table_has_every_route(server):
    paths = ok(server.client(None).get("/openapi.json"))["paths"]
    assert {f"{method.upper()} {path}" for path in paths for method in paths[path]} == set(ROLES_OF)
    unlisted = {
        r.path for r in create_routes().routes if not getattr(r, "include_in_schema", False)
    }
    assert not [path for path in unlisted if path.startswith("/v1")]


def walk(client):
    """The routes that turn `client` away, with the status. What the paths name does not exist."""
    statuses = {}
    for route in ROLES_OF:
        method, path = re.sub(r"\{\w+\}", "0", route).split()
        statuses[route] = client.request(method, path).status_code
    assert 500 not in statuses.values()
    return {route: status for route, status in statuses.items() if status in (401, 403)}


def test_no_key_a_wrong_key_and_a_revoked_key_reach_only_the_health_routes(server):
    revoked = ok(server.admin.post("/v1/keys", json={"name": "old", "role": "admin"}), 201)
    ok(server.admin.delete(f"/v1/keys/{revoked['id']}"), 204)
    for key in (None, "wrong", revoked["key"]):
        assert walk(server.client(key)) == dict.fromkeys(closed_to(None), 401)


@pytest.mark.parametrize("role", ["station", "supervisor", "analyst", "admin"])
def test_each_role_reaches_its_own_routes(server, role):
    assert walk(server.client_as(role)) == dict.fromkeys(closed_to(role), 403)
