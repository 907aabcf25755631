"""The analyses of series in time: SSA, orbits and factorisation, and their dates."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.acceptance.support import analyse, create_dataset, ok

T = np.arange(60)
WAVE = 10 + 0.1 * T + np.sin(2 * np.pi * T / 12) + np.random.default_rng(0).normal(0, 0.1, 60)


def upload_table(client, rows):
    text = "\n".join(",".join(map(str, row)) for row in rows)
    files, fields = {"file": ("table.csv", text)}, {"signal": "generic"}
    return ok(client.post("/v1/datasets/upload", files=files, data=fields), 201)["id"]


def show(console, client, kind, dataset_id, **options):
    result = analyse(client, kind, dataset_id=dataset_id, **options)
    console.open(f"/analyses/{kind}/{result['id']}")
    return result


def drawn(console, title):
    return {trace["name"]: trace for trace in console.traces(title)}


def test_ssa_counts_an_overlap_once_and_marks_what_it_filled(admin, client):
    values = [None if time in (20, 21) else value for time, value in enumerate(WAVE.tolist())]
    dataset_id = create_dataset(client, [{"values": values}], "generic")
    groups = [[1, 2, 3, 4], [1]]
    result = show(admin, client, "ssa", dataset_id, window=24, groups=groups, fill_gaps=True)
    admin.sees("Component 1 is in more than one group")
    traces = drawn(admin, "Series")
    assert traces["All groups together"]["y"] == pytest.approx(WAVE, abs=0.5)
    assert traces["Data"]["y"] == values
    assert traces["Filled, not observed"]["x"] == [21, 22]

    # As an earlier release stored it.
    for name in ("filled", "combined", "date_unit"):
        del result[name]
    admin.page.route(f"**/ssa/{result['id']}", lambda route: route.fulfill(json=result))
    admin.page.reload()
    admin.sees("The data include 2 filled values")
    assert list(drawn(admin, "Series")) == ["Data"]


def test_ssa_shows_every_component_and_runs_the_groups_ticked_there(admin, client):
    dataset_id = create_dataset(client, [{"values": WAVE.tolist()}], "generic")
    result = show(admin, client, "ssa", dataset_id, window=14, groups=[[1]], forecast=3)
    admin.field("Component 3").check()
    admin.field("Components").select_option("13 to 14 of 14")
    admin.settle()
    assert admin.traces("Temporal")[0]["y"] == [row[12] for row in result["eigenvectors"]]
    admin.field("Component 14").check()
    admin.press("Add the ticked as a group")
    expect(admin.field("Groups")).to_have_value("1; 3, 14")
    expect(admin.field("Component 14")).not_to_be_checked()
    admin.press("Run with these groups")
    admin.sees("Group 2: components 3, 14")
    assert len(drawn(admin, "Series and forecast")["Forecast"]["x"]) == 3


@pytest.mark.parametrize(
    ("unit", "first", "ahead"),
    [
        ("M", "1965-01-01 00:00", "1970-01-01 00:00"),
        ("D", "1965-01-01 00:00", "1965-03-02 00:00"),
        ("m", "1965-01-01 00:00", "1965-01-01 01:00"),
    ],
)
def test_dates_are_drawn_as_dates(admin, client, unit, first, ahead):
    dates = np.datetime64("1965-01", unit) + T
    dataset_id = upload_table(client, [["date", "level"], *zip(dates, WAVE, strict=True)])
    admin.open(f"/datasets/{dataset_id}")
    assert admin.traces("The curves")[-1]["x"][0].startswith(first)
    show(admin, client, "ssa", dataset_id, window=12, components=1, forecast=1)
    assert admin.traces("Group 1")[0]["x"][0].startswith(first)
    assert drawn(admin, "Series")["Forecast"]["x"][0].startswith(ahead)


def test_an_orbit_names_the_leader_and_takes_a_series_as_its_total(admin, client, rng):
    early, late = np.sin(T / 3), np.sin(T / 3 - 0.5)
    rows = {"late": late, "early": early, "twin": 2 * late, "gdp": early + late}
    heads = np.datetime64("2020-01") + T
    dataset_id = upload_table(client, [["id", *heads], *([id, *row] for id, row in rows.items())])
    admin.open(f"/analyses/orbit?dataset={dataset_id}")
    admin.field("Total").select_option("gdp")
    admin.press("Run")
    admin.sees("Multipliers of gdp")
    orbit = admin.card("Orbit")
    # While they move apart, about 0.5 / π of the times, the later one leads inversely.
    expect(orbit).to_contain_text("A clear lead: early leads at 86.2% of 58 times, and late at 13")
    assert admin.traces("Orbit")[0]["hovertext"][:2] == ["2020-01", "2020-02"]
    assert admin.traces("Kick-starter")[0]["x"][0].startswith("2020-02-01")
    admin.field("Up").select_option("twin")
    expect(orbit).to_contain_text("Neither leads at any of 58 times.")

    noise = create_dataset(client, [{"matrix": rng.normal(size=(60, 2)).tolist()}], "generic")
    show(admin, client, "orbit", noise)
    expect(orbit).to_contain_text("Neither leads clearly")


def test_a_factorisation_draws_its_fit_over_the_data(admin, client, rng):
    rows = np.outer([1, 2, 3], WAVE) + rng.normal(0, 0.2, (3, 60))
    series = [{"id": id, "values": row} for id, row in zip("abc", rows.tolist(), strict=True)]
    result = show(admin, client, "factorization", create_dataset(client, series, "generic"))
    admin.field("Series").select_option("b")
    admin.settle()
    data, fit = admin.traces("Fitted trends")
    assert (data["y"], fit["y"]) == (series[1]["values"], result["fitted"][1])
