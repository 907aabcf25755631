"""The look-up pages name everything that the product has."""

import re

import numpy as np
import pytest
from typer.main import get_command

from factorscreen.analyses.kinds import KINDS
from factorscreen.models.measuring import RETAKE_ADVICE
from factorscreen.resources.screenings import ScreeningResult
from factorscreen.series.pupil.simulator import simulate
from factorscreen_api.cli.main import app
from tests.acceptance.support import as_json, create_dataset, fit, ok
from tests.installing import ROOT


def names_on(page):
    """The words that the page sets as code, outside its examples."""
    prose = re.sub(r"(?ms)^```.*?^```", "", (ROOT / "docs" / page).read_text())
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", prose))))


def fields_in(tree):
    if isinstance(tree, dict):
        return set(tree) | fields_in(list(tree.values()))
    return set().union(*map(fields_in, tree)) if isinstance(tree, list) else set()


def commands_in(group):
    inner = getattr(group, "commands", {})
    return set(inner).union(*map(commands_in, inner.values()))


def test_every_field_of_an_export_is_documented(server):
    rng, client = np.random.default_rng(1), server.admin
    series = as_json(simulate(rng, 40)) + as_json(simulate(rng, 30, "weak"))
    model = fit(client, create_dataset(client, series), labels=["healthy"], alternatives=["weak"])
    export = ok(client.get(f"/v1/models/{model['name']}/versions/1/export"))
    assert fields_in(export) - names_on("models.md") - names_on("model-file.md") == set()


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("stations.md", {*ScreeningResult.model_fields, *RETAKE_ADVICE}),
        ("api.md", set(KINDS)),
        ("cli.md", commands_in(get_command(app))),
    ],
)
def test_a_page_leaves_nothing_out(page, names):
    assert names - names_on(page) == set()
