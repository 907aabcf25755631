"""PCA, factor analysis, lagged PCA and orbit analysis over HTTP, against published values."""

import csv
import io
import json
from itertools import groupby

import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.studies.lagged_clustering import adjusted_rand
from tests.acceptance.support import analyse, create_dataset, refused, upload

AGGREGATES = [
    "household_consumption",
    "government_consumption",
    "trade_balance",
    "gross_capital_formation",
]


def reference(shared, name):
    return json.loads((shared / "reference" / f"{name}.json").read_text())["values"]


def uploaded(client, shared, name):
    return upload(client, shared / "data" / "series" / f"{name}.csv", signal="generic")["id"]


def assert_columns(found, expected, **tolerance):
    """Equal but for the sign of each column, which is arbitrary."""
    signs = np.sign((np.array(found) * expected).sum(axis=0))
    assert_allclose(found * signs, expected, **{"rtol": 0} | tolerance)


def same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


@pytest.fixture(scope="module")
def auslan(client, shared):
    return uploaded(client, shared, "auslan_paper_24x68")


@pytest.fixture(scope="module")
def harman(shared):
    with (shared / "data" / "series" / "harman74_cor.csv").open() as file:
        rows = list(csv.reader(file))[1:]
    return {"correlation": [[float(cell) for cell in row[1:]] for row in rows], "observations": 145}


@pytest.mark.parametrize(
    ("variation", "side", "eigenvalues", "table"),
    [("total", "right", "table3a_total", "table4"), ("within", "left", "table3b_within", "table5")],
)
def test_the_auslan_tables(client, shared, auslan, variation, side, eigenvalues, table):
    tables = reference(shared, "auslan_published_tables")
    options = {"variation": variation, "eigenvectors": side, "scores": "raw"}
    found = analyse(client, "lagged-pca", dataset_id=auslan, lag=1, **options)
    assert_allclose(found["eigenvalues"], tables[eigenvalues], rtol=0, atol=5e-6)
    for part, circle in zip("abc", ("pearson", "moran", "loadings"), strict=True):
        assert_columns(found["correlations"][circle], tables[f"{table}{part}_{circle}"], atol=5e-4)
    if variation == "total":
        assert_allclose(found["matrix"], tables["table2"], rtol=0, atol=5e-4)
    assert same_partition(found["clusters"], found["labels"])


def test_the_four_words_are_found_with_default_options(client, auslan):
    found = analyse(client, "lagged-pca", dataset_id=auslan)
    assert found["clusters"] == np.repeat([1, 2, 3, 4], 6).tolist()
    assert np.shape(found["scores"]) == (24, 68, 8)


def test_recordings_of_unequal_length_are_resampled(client, shared, auslan):
    paper = analyse(client, "lagged-pca", dataset_id=auslan)
    request = {"dataset_id": uploaded(client, shared, "auslan_4words"), "series": paper["series"]}
    assert refused(client.post("/v1/analyses/lagged-pca", json=request))["code"] == (
        "unequal_lengths"
    )
    found = analyse(client, "lagged-pca", resample=68, **request)
    assert_allclose(found["matrix"], paper["matrix"], atol=1e-9)


def test_the_words_of_five_signers_are_found_poorly(client, shared):
    dataset_id = uploaded(client, shared, "auslan_4words")
    found = analyse(client, "lagged-pca", dataset_id=dataset_id, resample=68, clusters=4)
    assert len(found["clusters"]) == 280
    index = adjusted_rand(np.array(found["clusters"]), np.array(found["labels"]))
    assert index == pytest.approx(0.26, abs=0.005)


def test_pca_equals_prcomp(client, shared):
    expected = reference(shared, "prcomp_usarrests_scaled")
    dataset_id = uploaded(client, shared, "usarrests")
    found = analyse(client, "pca", dataset_id=dataset_id, standardize=True)
    assert_allclose(np.sqrt(found["eigenvalues"]), expected["sdev"], rtol=1e-10)
    assert_allclose(found["means"], expected["center"], rtol=1e-10)
    assert_allclose(found["scales"], expected["scale"], rtol=1e-10)
    assert_columns(found["eigenvectors"], expected["rotation"], rtol=1e-10)
    assert_columns(found["scores"], expected["scores"], rtol=1e-10)


def test_principal_axes_equal_psych_and_their_count_is_found(client, shared, harman):
    expected, found = reference(shared, "fa_pa_harman74"), analyse(client, "factor", **harman)
    assert found["parallel_analysis"]["factors"] == 4
    assert_columns(found["loadings"], expected["loadings"], atol=1e-8)
    assert_allclose(found["communalities"], expected["communalities"], rtol=0, atol=1e-8)


def test_maximum_likelihood_and_varimax_equal_factanal(client, shared, harman):
    expected = reference(shared, "factanal_harman74")
    options = {"factors": 4, "extraction": "maximum_likelihood", "rotation": "varimax"}
    found = analyse(client, "factor", **harman, **options)
    varimax = np.array(expected["varimax_loadings"])
    assert_columns(found["loadings"], varimax[:, np.argsort(-(varimax**2).sum(axis=0))], atol=1e-8)
    assert found["goodness_of_fit"] == pytest.approx(
        {
            "statistic": expected["statistic"],
            "degrees_of_freedom": expected["dof"],
            "p_value": expected["p_value"],
        }
    )


def test_japans_gdp(client, shared):
    dataset_id = uploaded(client, shared, "japan_gdp_nominal")
    problem = refused(client.post("/v1/analyses/orbit", json={"dataset_id": dataset_id}))
    assert "'fixed_capital_formation' at time 1950" in problem["detail"]
    options = {"variables": AGGREGATES, "total": "gdp", "difference": 1}
    found = analyse(client, "orbit", dataset_id=dataset_id, **options)
    assert found["times"] == list(range(1952, 2019))
    assert_allclose(np.sum(found["smoothed_points"], axis=1), 6)
    table = np.genfromtxt(shared / "data/series/japan_gdp_nominal.csv", delimiter=",", names=True)
    slopes = [np.polyfit(np.diff(table[name]), np.diff(table["gdp"]), 1)[0] for name in AGGREGATES]
    assert_allclose(found["multipliers"]["values"][-1], slopes)

    # The figures of docs/methods/orbit.md.
    years = zip(found["times"], found["kick_starters"], strict=True)
    spells = [list(spell) for name, spell in groupby(years, lambda year: year[1]) if name]
    assert [(*spell[0], spell[-1][0]) for spell in spells if len(spell) >= 4] == [
        (1952, "trade_balance", 1959),
        (1960, "gross_capital_formation", 1963),
        (1969, "trade_balance", 1972),
        (1988, "gross_capital_formation", 1992),
        (1997, "trade_balance", 2004),
    ]
    assert_allclose(found["development"]["explained"], [0.714, 0.164, 0.114, 0.008], atol=5e-4)
    assert_allclose(found["multipliers"]["r_squared"], [0.857, 0.976, 0.997, 1], atol=5e-4)
    stages = [[2.45, 15.10, -16.40, 1.70], [2.29, 10.36, 0.42, 1.48], [2.02, 7.43, 0.56, 1.47]]
    assert_allclose(found["multipliers"]["values"], [*stages, [2.01, 5.33, 0.56, 1.47]], atol=5e-3)


def test_a_sine_leads_its_delayed_copy(client):
    phase = 0.2 * np.arange(100)
    series = [
        {"id": name, "values": np.sin(phase - delay).tolist()}
        for name, delay in (("late", 0.4), ("early", 0))
    ]
    found = analyse(client, "orbit", dataset_id=create_dataset(client, series, "generic"))
    assert set(found["kick_starters"]) == {"early"}


@pytest.mark.parametrize(
    ("kind", "field"),
    [
        ("pca", "scores"),
        ("factor", "loadings"),
        ("lagged-pca", "scores"),
        ("orbit", "relation_codes"),
    ],
)
def test_a_result_downloads_whole(client, kind, field):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(60, 1)) + rng.normal(size=(60, 5))
    dataset_id = create_dataset(client, [{"matrix": matrix.tolist()}], "generic")
    found = analyse(client, kind, dataset_id=dataset_id)
    url = f"/v1/analyses/{kind}/{found['id']}"
    archive = np.load(io.BytesIO(client.get(f"{url}/npz").content))
    assert archive[field].tolist() == found[field]
    rows = list(csv.DictReader(io.StringIO(client.get(f"{url}/csv").text)))
    assert len(rows) == sum(archive[name].size for name in archive if name != "json")
