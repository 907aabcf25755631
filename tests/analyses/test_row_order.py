"""Scores go back into the table that they came from, so its rows keep their order."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import factorscreen as fs

ROWS = np.random.default_rng(0).normal(size=(12, 3))
PLAIN = pd.DataFrame(ROWS, columns=list("abc"))


@pytest.mark.parametrize(
    "table",
    [
        PLAIN.assign(subject=list("xyz") * 4),
        PLAIN.set_axis(pd.date_range("2027", periods=12)[::-1]),
        pl.DataFrame(ROWS, list("abc")).with_columns(id=pl.Series(list("yx") * 6)),
    ],
    ids=["subjects", "newest first", "polars"],
)
def test_scores_are_in_the_order_of_the_table(table):
    plain = fs.pca(PLAIN)
    np.testing.assert_allclose(plain.transform(table), plain.scores, atol=1e-12)
    np.testing.assert_allclose(fs.pca(table).scores, plain.scores, atol=1e-12)


def test_a_result_does_not_share_the_callers_array():
    values = np.sin(np.arange(50.0))
    result = fs.ssa(values)
    values[:] = 0
    assert result.values.any()
