import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import factorscreen as fs
from factorscreen.analyses.factor import KIND
from factorscreen.errors import Refusal
from tests.analyses.running import late_refusal, refusal, run

NOTHING = np.empty((0, 0))
PATTERN = np.kron(np.diag([0.9, 0.8]), np.ones((5, 1)))


def sample(count, correlation=0.0):
    rng = np.random.default_rng(0)
    factors = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], count)
    noise = rng.normal(size=(count, 10)) * np.sqrt(1 - (PATTERN**2).sum(axis=1))
    return factors @ PATTERN.T + noise, factors


def from_matrix(matrix, observations=100, **options):
    matrix = matrix if isinstance(matrix, list) else matrix.tolist()
    return {"correlation": matrix, "observations": observations, **options}


@pytest.mark.parametrize("extraction", ["principal_axis", "maximum_likelihood"])
@pytest.mark.parametrize(("rotation", "correlation"), [("varimax", 0), ("promax", 0.5)])
def test_a_simulated_truth_is_recovered(extraction, rotation, correlation):
    rows, factors = sample(5_000, correlation)
    found = run(KIND, rows, extraction=extraction, rotation=rotation)
    assert (found.factors, found.warnings, found.score_method) == (2, [], "regression")
    assert_allclose(found.loadings, PATTERN, atol=0.04)
    assert found.factor_correlations[0, 1] == pytest.approx(correlation, abs=0.04)
    assert_allclose(np.corrcoef(rows.T) @ found.score_weights, found.structure, atol=1e-10)
    assert (np.diag(np.corrcoef(found.scores.T, factors.T), 2) > 0.93).all()
    assert found.explained.sum() == pytest.approx(found.communalities.mean())


def test_a_matrix_gives_what_its_data_give_even_far_from_zero():
    rows = np.round(sample(200)[0] * 256) / 256
    data = run(KIND, rows + 1e12)
    matrix = run(KIND, NOTHING, **from_matrix(np.corrcoef(rows.T), 200, variables=[*"abcdefghij"]))
    assert_allclose(matrix.loadings, data.loadings, atol=1e-7)
    assert matrix.bartlett.statistic == pytest.approx(data.bartlett.statistic)
    assert (matrix.scores, matrix.variables[2]) == (None, "c")


def test_the_fit_test_rejects_too_few_factors_only():
    one, two = (
        run(KIND, sample(300)[0], factors=count, extraction="maximum_likelihood").goodness_of_fit
        for count in (1, 2)
    )
    assert one.p_value < 1e-6 < 0.01 < two.p_value


def test_more_variables_than_observations():
    rng = np.random.default_rng(1)
    factors = rng.normal(size=(20, 2))
    found = run(KIND, factors @ rng.normal(size=(2, 60)) + rng.normal(0, 0.3, (20, 60)))
    assert (found.factors, found.kmo, found.score_method) == (2, None, "least_squares")
    assert "singular" in found.warnings[0]
    centred = factors - factors.mean(axis=0)
    assert np.linalg.lstsq(found.scores, centred)[1].max() < 0.01 * 20


def test_a_heywood_case_is_named():
    matrix = [[1.0, 0.8, 0.8], [0.8, 1.0, 0.5], [0.8, 0.5, 1.0]]
    found = run(KIND, NOTHING, **from_matrix(matrix, factors=1))
    assert found.communalities[0] == pytest.approx(1.28)
    assert any("'v1' reaches or passes 1" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("matrix", "fault"),
    [
        ([[1, 0], [0]], "1 numbers in row 2"),
        ([[1, 0], [0, 2]], "is not 1, in row 2"),
        ([[1, 1e308], [-1e308, 1]], "outside"),
        ([[1, 0.1], [0.2, 1]], "mirror"),
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], "negative eigenvalue"),
    ],
)
def test_what_is_no_correlation_matrix_is_refused(matrix, fault):
    assert fault in refusal(KIND, NOTHING, **from_matrix(matrix)).detail


def test_other_refusals():
    rows, identity = sample(50)[0], np.eye(4)
    for data, options in (
        (NOTHING, {}),
        (rows, {"observations": 50}),
        (NOTHING, from_matrix(identity, None)),
        (rows, from_matrix(identity)),
        (NOTHING, from_matrix(identity, variables=["a"])),
        (NOTHING, from_matrix(identity, series=["a"])),
    ):
        assert refusal(KIND, data, **options).code == "conflicting_options"
    assert refusal(KIND, rows, factors=10).code == "too_many_factors"
    assert refusal(KIND, rows[:3], factors=3).code == "too_many_factors"
    assert refusal(KIND, rows * np.arange(10)).code == "constant_variable"
    assert refusal(KIND, np.ones((3, 2_001))).code == "analysis_too_large"
    assert late_refusal(KIND, NOTHING, **from_matrix(identity)).code == "no_factors"


def test_a_chosen_count_that_cannot_be_extracted_is_lowered():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(5_000, 8)) @ (np.eye(8) + 0.15 * rng.normal(size=(8, 8)))
    found = run(KIND, rows)
    assert found.factors < found.parallel_analysis.factors
    assert "can be extracted" in found.warnings[0]
    assert late_refusal(KIND, rows, factors=found.factors + 1).code == "not_converged"


@pytest.mark.parametrize("moments", [np.corrcoef, np.cov])
@pytest.mark.parametrize("layout", ["long", "wide"])
def test_a_table_that_is_a_matrix_is_analysed_only_as_one(moments, layout):
    rows = sample(300)[0] * np.arange(1, 11)
    matrix = moments(rows.T)
    for analysis in (fs.factor, fs.pca):
        with pytest.raises(Refusal, match="`observations`") as caught:
            analysis(matrix, layout=layout)
        assert caught.value.code == "matrix_as_observations"
    found = fs.factor(matrix, layout=layout, observations=300, factors=2)
    assert_allclose(found.loadings, fs.factor(rows, factors=2).loadings, atol=1e-8)
    assert (found.observations, found.scores) == (300, None)


def test_chosen_variables_of_a_named_matrix_are_a_matrix_too():
    names, matrix = list("abcdefghij"), np.corrcoef(sample(300)[0].T)
    table = pl.DataFrame({"variable": names, **dict(zip(names, matrix, strict=True))})
    with pytest.raises(Refusal, match="`observations`"):
        fs.factor(table, variables=list("dab"))
    found = fs.factor(table, variables=list("dab"), observations=300, factors=1)
    part = matrix[np.ix_([3, 0, 1], [3, 0, 1])]
    assert found.variables == list("dab")
    assert_allclose(found.loadings, fs.factor(**from_matrix(part, 300, factors=1)).loadings)


def test_a_square_table_of_observations_is_no_matrix():
    assert fs.factor(sample(10)[0] + 9, factors=1).scores.shape == (10, 1)
