import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import factorscreen as fs

RNG = np.random.default_rng(0)
ROWS = 5 + RNG.normal(size=(80, 2)) @ RNG.normal(size=(2, 6)) + RNG.normal(0, 0.5, (80, 6))
TABLE = pd.DataFrame(ROWS, columns=[*"abcdef"])
CUBE = 3 + RNG.normal(size=(5, 30, 4)).cumsum(axis=1)


@pytest.fixture(params=[fs.pca, fs.factor])
def analysis(request):
    return request.param


def refusal(call, *arguments, **keywords):
    with pytest.raises(fs.Refusal) as caught:
        call(*arguments, **keywords)
    return caught.value


@pytest.mark.parametrize("standardize", [False, True])
def test_new_scores_are_those_of_scikit_learn(standardize):
    fitted, new = ROWS[:60], ROWS[60:]
    peer = make_pipeline(StandardScaler(with_std=standardize), PCA(3)).fit(fitted)
    divisors = np.sqrt(59 / 60) if standardize else 1  # the scaler's is N, ours N − 1
    ours = fs.pca(fitted, components=3, standardize=standardize)
    assert_allclose(ours.transform(new), peer.transform(new) * divisors, atol=1e-10)
    assert_allclose(ours.explained, peer[-1].explained_variance_ratio_)


@pytest.mark.parametrize("data", [ROWS, TABLE, pl.DataFrame(ROWS, [*"abcdef"]), pd.DataFrame(ROWS)])
def test_the_fitted_data_give_the_scores_also_from_json(analysis, data):
    found = analysis(data)
    stored = type(found).model_validate_json(found.model_dump_json())
    for result in (found, stored):
        assert_allclose(result.transform(data), found.scores, atol=1e-10)
        assert_allclose(result.transform(ROWS), found.scores, atol=1e-10)


def test_columns_are_matched_by_name(analysis):
    found = analysis(TABLE)
    shuffled = TABLE[[*"fbdace"]].assign(other=np.where(ROWS[:, 0] > 5, np.nan, 1.5))
    assert_allclose(found.transform(shuffled), found.scores, atol=1e-10)
    assert "lack 'c'" in refusal(found.transform, TABLE.rename(columns={"c": "C"})).detail


def test_one_observation(analysis):
    found = analysis(TABLE)
    for one in (ROWS[3], ROWS[3].tolist(), ROWS[3:4], TABLE.iloc[3:4], TABLE.iloc[3, ::-1]):
        assert_allclose(found.transform(one), found.scores[3:4], atol=1e-10)


@pytest.mark.parametrize("data", [ROWS[:, :5], TABLE.iloc[:, :5]])
@pytest.mark.parametrize("width", [4, 6])
def test_unnamed_columns_must_be_as_many(analysis, data, width):
    refused = refusal(analysis(data).transform, ROWS[:, :width])
    assert refused.code == "variables_mismatch"
    assert f"have {width}" in refused.detail


@pytest.mark.parametrize("variables", [["v1", "v2", "v3"], ["v6", "v5", "v4", "v3", "v2", "v1"]])
def test_chosen_columns_of_an_array_are_chosen_again(variables):
    found = fs.pca(ROWS, variables=variables)
    assert_allclose(found.transform(ROWS), found.scores, atol=1e-10)


def test_a_gap_is_refused(analysis):
    new = np.where(ROWS[4, 1] == ROWS, np.nan, ROWS)
    assert refusal(analysis(ROWS).transform, new).code == "missing_values"


def test_curves_are_matched_by_their_times():
    times = np.arange(6) / 10
    found = fs.pca(ROWS, layout="wide", times=times, time_range=[0.1, 0.4])
    assert_allclose(found.transform(ROWS, times=times), found.scores, atol=1e-10)
    assert_allclose(found.transform(ROWS[0, 1:5]), found.scores[:1], atol=1e-10)
    assert refusal(found.transform, ROWS).code == "length_mismatch"
    assert (
        refusal(found.transform, ROWS[:, :4], times=[0.1, 0.25, 0.3, 0.4]).code == "unequal_times"
    )


def test_curves_of_a_chosen_variable():
    found = fs.pca(CUBE, variables=["v3"])
    assert_allclose(found.transform(CUBE), found.scores, atol=1e-10)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scores": "raw", "eigenvectors": "left"},
        {"difference": 2, "variation": "within", "components": 2},
        {"resample": 12, "difference": 1},
        {"direction": "columns"},
        {"direction": "columns", "series": ["4", "1", "2"]},
        {"variables": ["v2", "v1"]},
    ],
    ids=str,
)
def test_lagged_scores_follow_the_steps_of_the_fit(options):
    found = fs.lagged_pca(CUBE, **options)
    stored = type(found).model_validate_json(found.model_dump_json())
    assert_allclose(stored.transform(CUBE), found.scores, atol=1e-10)


def test_lagged_scores_of_one_series_or_one_time():
    found = fs.lagged_pca(CUBE)
    assert_allclose(found.transform(CUBE[2, :7]), found.scores[2:3, :7], atol=1e-10)
    assert_allclose(found.transform(CUBE[2, 7]), found.scores[2:3, 7:8], atol=1e-10)
    assert refusal(found.transform, CUBE[:, :, :3]).code == "variables_mismatch"
    changes = fs.lagged_pca(CUBE, difference=1)
    assert refusal(changes.transform, CUBE[2, 7]).code == "too_short"
    assert refusal(changes.transform, CUBE[:, :4], times=[1, 2, 3, 9]).code == "uneven_times"


def test_a_correlation_matrix_cannot_transform():
    found = fs.factor(correlation=np.corrcoef(ROWS.T), observations=80)
    assert "`score_weights`" in refusal(found.transform, ROWS).detail


def as_first_released(found, *absent):
    return type(found).model_validate(found.model_dump(exclude={"chosen_variables", *absent}))


def test_results_of_the_first_release_transform_or_name_the_remedy():
    pca = as_first_released(fs.pca(ROWS))
    assert_allclose(pca.transform(ROWS), pca.scores, atol=1e-10)
    factor = as_first_released(fs.factor(ROWS), "means", "scales")
    lagged = as_first_released(fs.lagged_pca(ROWS), "steps")
    for stored in (factor, lagged):
        assert "Run the analysis again" in refusal(stored.transform, ROWS).detail
