import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import factorscreen as fs
from factorscreen.analyses.kinds import KINDS

RNG = np.random.default_rng(0)
ROWS = RNG.normal(size=(500, 1)).cumsum(axis=0) + RNG.normal(size=(500, 4))
TABLE = pd.DataFrame(ROWS, columns=["<script>", "=b", "c", "d"])
PAGES = Path(__file__).parents[2] / "docs" / "methods"


@pytest.mark.parametrize("kind", KINDS)
def test_a_result_prints_briefly_and_converts_to_numbers(kind):
    found = getattr(fs, kind.replace("-", "_"))(ROWS.T if kind == "factorization" else TABLE)
    assert str(found) == repr(found)
    assert len(repr(found)) < 3_000
    assert "<table" in found._repr_html_()
    assert "<script>" not in found._repr_html_()
    table = found.to_pandas()
    assert list(table.columns[:3]) == ["field", "axes", "index_1"]
    assert table["value"].dtype == float


def test_names_are_escaped_in_tables_and_in_warnings():
    assert "&lt;script&gt;" in fs.orbit(TABLE)._repr_html_()
    assert "&lt;script&gt;" in fs.lagged_pca(TABLE)._repr_html_()


def test_a_table_has_the_names_as_they_are():
    found = fs.pca(TABLE, components=2)
    wide = found.to_pandas("loadings").pivot(index="variable", columns="component", values="value")
    assert np.array_equal(wide.loc[TABLE.columns, [1, 2]], found.loadings)
    with pytest.raises(fs.Refusal, match=r"Choose from .*'loadings'"):
        found.to_polars("loading")


@pytest.mark.parametrize("kind", KINDS)
def test_the_call_on_its_page_gives_a_result(kind):
    code, names = re.search(r"(?s)```python\n(.*?)```", (PAGES / f"{kind}.md").read_text())[1], {}
    exec(code, names)
    assert any(isinstance(value, KINDS[kind].findings) for value in names.values())
