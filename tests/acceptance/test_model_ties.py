"""What ties a model to its dataset and its evaluations."""

import pytest
from sqlalchemy import create_engine, text

import factorscreen as fs
from factorscreen.errors import NotFound
from factorscreen.series.pupil.simulator import simulate
from tests.acceptance.support import (
    ADMIN_KEY,
    all_items,
    as_json,
    create_dataset,
    fit,
    ok,
    run_job,
    unique,
)


def test_evaluations_go_with_their_model(client, cohort_id, model):
    name = fit(client, cohort_id)["name"]
    own, other = (
        run_job(client, "/v1/evaluations", model=one, dataset_id=cohort_id)["id"]
        for one in (name, model)
    )
    assert [one["id"] for one in all_items(client, "/v1/evaluations", model=name)] == [own]
    assert client.delete(f"/v1/models/{name}").status_code == 204
    assert client.get(f"/v1/evaluations/{own}").status_code == 404
    assert client.get(f"/v1/evaluations/{other}").status_code == 200


def test_an_evaluation_that_is_older_than_its_model_is_not_listed_for_it(server, client, cohort_id):
    name = fit(client, cohort_id)["name"]
    id = run_job(client, "/v1/evaluations", model=name, dataset_id=cohort_id)["id"]
    engine = create_engine(server.database_url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        renewal = text("UPDATE models SET id = :id WHERE name = :name")
        connection.execute(renewal, {"id": f"{id}0", "name": name})
    engine.dispose()
    assert all_items(client, "/v1/evaluations", model=name) == []
    assert ok(client.get(f"/v1/evaluations/{id}"))["model"] == name


def test_a_refit_says_what_has_become_of_the_dataset(server, client, rng, caplog):
    curves = as_json(simulate(rng, 32, prefix=unique("tie")))
    dataset_id = create_dataset(client, curves[:30])
    first = fit(client, dataset_id, signs=[], factors=2)
    name = first["name"]
    assert [one["name"] for one in all_items(client, "/v1/models", dataset_id=dataset_id)] == [name]

    def refit(version):
        return ok(client.get(f"/v1/models/{name}/versions/{version}/refit"))

    options = first["options"] | {"name": name}
    assert refit(1) == {"options": options, "dataset": "unchanged", "warnings": []}
    ok(client.post(f"/v1/datasets/{dataset_id}/series", json={"series": curves[30:]}))
    ok(client.delete(f"/v1/subjects/{curves[0]['subject']}"))
    with fs.Client(server.url, ADMIN_KEY) as own:
        own.recalibrate(name, 0.1)
        assert own.refit(name, 2).options == first["options"] | {"false_alarm_rate": 0.1}
        assert "grown from 29 to 31 series" in caplog.text
        assert "A person has been erased" in caplog.text
        assert [refit(number)["dataset"] for number in (2, 3)] == ["changed", "unchanged"]
        client.delete(f"/v1/datasets/{dataset_id}")
        with pytest.raises(NotFound, match="version 1 has been deleted"):
            own.refit(name)
