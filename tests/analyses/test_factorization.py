import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.studies.factorization import noise, signal
from factorscreen.analyses.factorization import KIND
from factorscreen.series.series_set import SeriesSet
from tests.analyses.running import refusal, run

RNG = np.random.default_rng(0)
NOISE = noise(RNG, 12, 120)
DATA = 2 * signal(RNG, 12, 120, 2, 10, "periodic") + NOISE


def factorise(series, **options):
    return run(KIND, series, **options)


def test_the_rows_are_series_or_the_variables_of_one():
    of_series, of_variables = factorise(SeriesSet.of(DATA)), factorise(SeriesSet.of(DATA.T[None]))
    assert (of_series.structure, of_series.tau, of_series.rank) == ("periodic", 10, 2)
    assert (of_series.series[0], of_variables.series[0]) == ("1", "v1")
    assert_allclose(of_variables.fitted, of_series.weights @ of_series.latent_series, atol=1e-12)
    assert_allclose(of_variables.values, DATA)
    penalty = of_series.penalty_constant * 2 * (12 + 10 + 4)
    assert_allclose(of_series.candidates[0].criterion, of_series.residual_sum_of_squares + penalty)
    assert not of_series.warnings


def test_noise_alone_and_the_highest_rank_are_pointed_out():
    assert "noise alone" in factorise(SeriesSet.of(NOISE)).warnings[0]
    assert "stops at rank 1" in factorise(SeriesSet.of(5 * DATA[:3])).warnings[0]


def test_a_constant_series_is_fitted():
    data = np.vstack([DATA, np.full(120, 30.0)])
    assert_allclose(factorise(SeriesSet.of(data)).fitted[-1], 30, atol=0.3)


def test_uneven_times_matter_only_with_a_structure():
    series = SeriesSet.of(DATA, np.arange(120.0) ** 2)
    assert factorise(series, structure="none").rank == 2
    assert refusal(KIND, series).code == "uneven_times"


@pytest.mark.parametrize(
    ("data", "options", "code"),
    [
        (DATA, {"structure": "smooth", "tau": 12}, "invalid_tau"),
        (DATA, {"structure": "periodic", "tau": 61}, "invalid_tau"),
        (DATA, {"structure": "none", "tau": 12}, "invalid_tau"),
        (DATA, {"tau": 500}, "invalid_tau"),
        (DATA, {"rank": 13}, "too_many_components"),
        (DATA, {"rank": 5, "tau": 4}, "too_many_components"),
        (DATA[:, :3], {}, "too_few_samples"),
        (0 * DATA, {}, "no_variation"),
        (np.where(DATA > 5, np.nan, DATA), {}, "missing_values"),
    ],
)
def test_refused_at_submission(data, options, code):
    assert refusal(KIND, data, **options).code == code
