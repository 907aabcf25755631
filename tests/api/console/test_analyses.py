import numpy as np
import pytest
from playwright.sync_api import expect

from factorscreen.analyses.kinds import KINDS
from tests.acceptance.support import analyse, create_dataset, ok, unique
from tests.api.console.support import MARKUP, assert_plain, waves

# For each kind: how many series its dataset has, what is typed into its form, and its figures.
CASES = {
    "pca": (6, {"Components": "0.95"}, ["Scree", "Loadings", "Scores", "Correlation circle"]),
    "factor": (6, {"Factors": "2"}, ["Scree", "Loadings", "Communalities", "Scores"]),
    "lagged-pca": (6, {"Lag": "2"}, ["in 2D", "in 3D", "Pearson", "Moran", "Loadings circle"]),
    "ssa": (
        1,
        {"Window": "24", "Groups": "1, 2; 3, 4", "Forecast": "12"},
        ["Series and forecast", "Group 2: components 3, 4", "W-correlations", "Temporal"],
    ),
    "orbit": (1, {"Difference": "1"}, ["Ranking points", "Kick-starter", "Orbit"]),
    "factorization": (1, {}, ["Fitted trends", "Latent series", "Weights"]),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_analysis_runs_from_its_form_and_draws_its_figures(admin, client, rng, kind):
    count, typed, figures = CASES[kind]
    dataset_id = create_dataset(client, waves(rng, count), "generic", variables=list("abcdef"))
    admin.open(f"/analyses?dataset={dataset_id}")
    admin.main.locator(f"a[href^='#/analyses/{kind}?']").click()
    for label, text in typed.items():
        admin.field(label).fill(text)
    admin.press("Run")
    admin.sees("All as .npz")
    for title in figures:
        assert admin.traces(title), title
    assert "undefined" not in admin.main.inner_text()
    assert "NaN" not in admin.main.inner_text()

    admin.field("Table").select_option(index=2)
    assert admin.download("CSV").read_text().splitlines()[0].endswith(",value")
    assert "json" in np.load(admin.download("All as .npz"))
    admin.page.set_viewport_size({"width": 768, "height": 1024})
    assert admin.page.evaluate("document.documentElement.scrollWidth") <= 768


@pytest.mark.parametrize("kind", ["pca", "factor", "lagged-pca"])
def test_another_dataset_is_scored_on_a_results_page(admin, client, rng, kind):
    old = create_dataset(client, waves(rng, 3), "generic", variables=list("abcdef"))
    result = analyse(client, kind, dataset_id=old)
    series = [{"id": MARKUP, **waves(rng, 1)[0]}]
    for names in ("abcdef", "uvwxyz"):
        create_dataset(client, series, "generic", variables=list(names), name=names)
    admin.open(f"/analyses/{kind}/{result['id']}")
    admin.press("Score")
    admin.sees_refusal("the new data lack")
    admin.field("Dataset").select_option(index=1)
    admin.press("Score")
    admin.sees("Scores as CSV")
    assert_plain(admin)
    assert len(admin.traces("Score new data")[0]["x"]) == 96
    lines = admin.download("Scores as CSV").read_text().splitlines()
    assert len(lines) == 1 + 96 * len(result["explained"])


def test_factors_come_from_a_typed_correlation_matrix(admin):
    admin.open("/analyses/factor")
    admin.field("Dataset").select_option("None: I have a correlation matrix")
    admin.field("Correlation").fill("1 .6 .5\n.6 1 x\n.5 .4 1")
    admin.field("Observations").fill("100")
    admin.press("Run")
    expect(admin.main.get_by_role("alert")).to_contain_text("“x” is not a number")
    admin.field("Correlation").fill("1 .6 .5\n.6 1 .4\n.5 .4 1")
    admin.press("Run")
    admin.sees("Communalities")


def test_a_long_series_is_thinned_and_keeps_its_spike(admin, client, rng):
    values = np.sin(np.arange(100_000) / 50) + rng.normal(0, 0.1, 100_000)
    values[54_321] = 9
    dataset_id = create_dataset(client, [{"values": values.tolist()}], "generic")
    result = analyse(client, "ssa", dataset_id=dataset_id, window=100, components=2)
    for address, title in (
        (f"/datasets/{dataset_id}", "The curves"),
        (f"/analyses/ssa/{result['id']}", "Series"),
    ):
        admin.open(address)
        expect(admin.card(title)).to_contain_text("Thinned for drawing")
        drawn = next(trace["y"] for trace in admin.traces(title) if len(trace["y"]) > 1)
        assert len(drawn) <= 4000
        assert max(drawn) == 9


def matrix_file(rng):
    rows = rng.normal(size=(200, 2)) @ rng.normal(size=(2, 6)) + rng.normal(size=(200, 6))
    lines = [["variable", *"abcdef"]]
    lines += [[name, *row] for name, row in zip("abcdef", np.corrcoef(rows.T), strict=True)]
    return "\n".join(",".join(map(str, line)) for line in lines).encode()


def rows_of(console, title):
    rows = console.card(title).last.locator("tbody tr").all_inner_texts()
    return [row.split("\t") for row in rows]


def chosen(console, label):
    return console.field(label).locator("option:checked")


@pytest.mark.parametrize(
    ("kind", "extraction"), [("factor", "Principal axis"), ("pca", "Principal components")]
)
def test_an_uploaded_matrix_is_refused_and_then_analysed_as_one(
    admin, client, rng, kind, extraction
):
    files = {"file": ("tests.csv", matrix_file(rng))}
    dataset = ok(client.post("/v1/datasets/upload", files=files, data={"signal": "generic"}), 201)
    admin.open(f"/analyses/{kind}?dataset={dataset['id']}")
    admin.press("Run")
    admin.sees_refusal("Its rows are not observations")
    admin.press("Analyse it as a matrix")
    admin.field("Observations").fill("200")
    expect(chosen(admin, "Extraction")).to_have_text(extraction)
    admin.press("Run")
    admin.sees("observations: 200")
    assert [row[0] for row in rows_of(admin, "Table of loadings")] == list("abcdef")
    admin.page.go_back()
    expect(admin.field("Observations")).to_have_value("200")


def test_an_analyst_goes_back_changes_the_options_and_tells_the_results_apart(admin, client, rng):
    name, series = unique("glove"), [{"id": f"{n}, left", **waves(rng, 1)[0]} for n in range(3)]
    create_dataset(client, series, "generic", variables=list("abcdef"), name=name)
    admin.open("/analyses/pca")
    admin.field("Components").fill("3")
    admin.main.get_by_text("more options").click()
    admin.field("Time range").fill("5, 60")
    admin.press("Run")
    admin.sees("Table of scores")

    create_dataset(client, waves(rng, 1), "generic", name="a newer one")
    admin.page.go_back()
    expect(chosen(admin, "Dataset")).to_contain_text(name)
    expect(admin.field("Components")).to_have_value("3")
    expect(admin.field("Time range")).to_have_value("5, 60")
    expect(admin.field("Time range")).to_be_visible()
    admin.field("Components").fill("2")
    admin.press("Run")
    admin.sees("components: 2")

    admin.open("/analyses")
    rows = admin.main.get_by_role("row").filter(has_text=name)
    expect(rows).to_contain_text(["components: 2", "components: 3"])
    assert "standardize" not in rows.first.inner_text()


def test_a_results_options_start_a_form_and_come_back_unchanged(admin, client, rng):
    series = [{"id": id, **waves(rng, 1)[0]} for id in ("a, left", "b", "c")]
    dataset_id = create_dataset(client, series, "generic", variables=list("abcdef"))
    options = {"variables": list("fab"), "series": ["c", "a, left"], "series_weights": [1, 2.5]}
    first = analyse(client, "lagged-pca", dataset_id=dataset_id, lag=0, components=1, **options)
    create_dataset(client, waves(rng, 1), "generic")
    admin.open(f"/analyses/lagged-pca/{first['id']}")
    admin.press("Change the options")
    with admin.page.expect_request(lambda request: request.method == "POST") as sent:
        admin.press("Run")
    given = {name: value for name, value in first["options"].items() if value is not None}
    assert sent.value.post_data_json == given
    admin.sees("All as .npz")

    client.delete(f"/v1/datasets/{dataset_id}").raise_for_status()
    admin.page.go_back()
    admin.sees("The dataset that this form was for is gone")


def test_pca_has_tables_and_names_each_of_many_variables(admin, client, rng):
    names = [f"country {n}" for n in range(155)]
    series = [{"matrix": rng.normal(size=(12, 155)).tolist()}]
    dataset_id = create_dataset(client, series, "generic", variables=names)
    result = analyse(client, "pca", dataset_id=dataset_id)
    admin.open(f"/analyses/pca/{result['id']}")
    chart = admin.card("Loadings").first
    expect(chart).to_contain_text("Drawn: 30 of 155")
    expect(chart.locator(".ytick text")).to_have_count(30)
    assert float(rows_of(admin, "Variances")[0][1]) == pytest.approx(result["eigenvalues"][0], 1e-3)
    assert float(rows_of(admin, "Table of scores")[1][2]) == pytest.approx(
        result["scores"][1][0], 1e-2
    )
    loadings = admin.card("Table of loadings")
    loadings.get_by_label("Columns").select_option("9 to 11 of 11")
    for _ in range(3):
        loadings.get_by_role("button", name="Show more").click()
    rows = rows_of(admin, "Table of loadings")
    assert [row[0] for row in rows] == names
    shown = np.array([row[1:] for row in rows], float)
    np.testing.assert_allclose(shown, np.array(result["loadings"])[:, 8:], atol=0.0051)


def test_lagged_pca_has_dates_one_colour_a_class_and_counts_against_labels(admin, client, rng):
    # An even sample of these 70 series would miss the rare one in the 3D figure.
    labels = ["low"] * 6 + ["rare"] + ["high"] * 63
    lines = ["series,label,date,x,y,z"] + [
        f"s{n},{label},2024-03-0{day},{','.join(map(str, rng.normal(9 * (label == 'high'), 1, 3)))}"
        for n, label in enumerate(labels)
        for day in range(1, 7)
    ]
    files = {"file": ("walks.csv", "\n".join(lines).encode())}
    dataset = ok(client.post("/v1/datasets/upload", files=files, data={"signal": "generic"}), 201)
    result = analyse(client, "lagged-pca", dataset_id=dataset["id"], clusters=2)
    admin.open(f"/analyses/lagged-pca/{result['id']}")
    assert rows_of(admin, "Labels by cluster") == [
        ["low", "6", "0", "6"],
        ["rare", "1", "0", "1"],
        ["high", "0", "63", "63"],
    ]
    admin.field("Group by").select_option("Label")
    admin.press("Score")
    admin.sees("Scores as CSV")
    assert admin.traces("PC1 over time")[-1]["x"][0].startswith("2024-03-01")
    points = {own["name"]: own["marker"]["color"] for own in admin.traces("Score new data")}
    assert len(set(points.values())) == 3
    for title in ("PC1 over time", "in 2D", "in 3D"):
        assert {own["name"]: own["line"]["color"] for own in admin.traces(title)} == points


def test_the_total_of_a_wide_file_is_chosen_among_its_series(admin, client, rng):
    series = [{"id": id, "values": rng.normal(size=20).tolist()} for id in ("gdp", "a", "b", "c")]
    admin.open(f"/analyses/orbit?dataset={create_dataset(client, series, 'generic')}")
    admin.field("Total").select_option("gdp")
    admin.press("Run")
    admin.sees("total: gdp")
