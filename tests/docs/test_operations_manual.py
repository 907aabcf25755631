"""The figures in the operator's pages are those of the code."""

import re
from pathlib import Path

from factorscreen import limits
from factorscreen.resources.screenings import MAX_NOTE
from factorscreen.series.readers.table import MAX_COLUMNS
from factorscreen.server.screenings import pipeline
from factorscreen.server.settings import Settings
from factorscreen.server.store.packing import MAX_ROW_NUMBERS
from factorscreen_api import bodies
from factorscreen_api.routes.jobs import MAX_WAIT_SECONDS
from factorscreen_api.routes.screenings import MAX_KEY_LENGTH

DOCS = Path(__file__).parents[2] / "docs"


def table(page, heading):
    """The first two columns of the table under a heading."""
    section = (DOCS / page).read_text().split(f"# {heading}\n")[1].split("\n## ")[0]
    return dict(re.findall(r"^\| (.+?) \| (.+?) \|", section, re.MULTILINE)[2:])


def test_every_setting_is_listed_with_its_default():
    listed = table("operations.md", "Settings")
    for name, field in Settings.model_fields.items():
        stated = listed.pop(f"`FACTORSCREEN_{name.upper()}`")
        if isinstance(field.default, int):
            assert stated == str(field.default)
    assert not listed


def test_the_limits_are_those_of_the_code():
    stated = table("limits.md", "Limits")
    assert {what: int(n.replace(",", "")) for what, n in stated.items()} == {
        "Series in a dataset": limits.MAX_SERIES,
        "Samples in a series": limits.MAX_LENGTH,
        "Variables": limits.MAX_VARIABLES,
        "Cells in a dataset (series × longest length × variables)": limits.MAX_CELLS,
        f"Longest length ÷ mean length, in datasets from {limits.FREE_CELLS:,} cells": (
            limits.MAX_UNEVENNESS
        ),
        "Columns in a table": MAX_COLUMNS,
        "Bytes in a workbook or Parquet file, unpacked": limits.MAX_UNPACKED_BYTES,
        "Numbers in a JSON body": bodies.MAX_JSON_NUMBERS,
        "Lists in a JSON body": bodies.MAX_JSON_LISTS,
        "Curves in a screening request": pipeline.MAX_CURVES,
        "Cells in a screening request (curves × the model's points)": pipeline.MAX_PREPARED_CELLS,
        "Numbers in one series that is screened, enrolled or appended": MAX_ROW_NUMBERS,
        "Characters in a name, id or label": limits.MAX_TEXT,
        "Characters in an outcome's note": MAX_NOTE,
        "Characters in an `Idempotency-Key`": MAX_KEY_LENGTH,
        "Seconds in a `?wait=`": MAX_WAIT_SECONDS,
    }
