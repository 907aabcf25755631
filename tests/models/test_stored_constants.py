"""A model decides by the constants that it stores, and by no others."""

import gzip
import importlib
import pkgutil
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

import factorscreen as fs
from factorscreen.series.pupil.simulator import simulate, with_blinks

RELEASED = Path(__file__).parents[1] / "fixtures" / "0.1.0" / "pupils.model.json.gz"
# A number in these modules is refused here until it is known to play no part in a decision.
DECIDING = "blinks bins gaps parameters pipeline smoothing traces"
ROUNDING_TOLERANCES = {"ROUNDING", "SAME_TIME"}


def test_the_steps_of_the_preparation_hold_no_constant_of_their_own():
    package = importlib.import_module("factorscreen.series.pupil")
    assert set(DECIDING.split()) <= {found.name for found in pkgutil.iter_modules(package.__path__)}
    for name in DECIDING.split():
        module = importlib.import_module(f"{package.__name__}.{name}")
        numbers = {name for name, value in vars(module).items() if isinstance(value, float)}
        assert numbers <= ROUNDING_TOLERANCES, module.__name__


@pytest.fixture(scope="module")
def screener():
    return fs.fit(fs.Data(simulate(np.random.default_rng(0), 60), "pupil_mm")).screener


@pytest.mark.parametrize("name", ["padding", "jumps_apart", "low_pass", "flank", "recovery_to"])
def test_the_stored_tuning_is_the_one_applied(screener, name):
    rng = np.random.default_rng(1)
    series = with_blinks(rng, simulate(rng, 50), code=None)
    preparation = screener.preparation
    tuning = replace(preparation.tuning, **{name: getattr(preparation.tuning, name) / 4})
    usual, other = preparation.apply(series), replace(preparation, tuning=tuning).apply(series)
    assert not np.array_equal(usual.features, other.features)


def test_the_stored_scoring_is_the_one_applied(screener):
    measured = screener.measure(simulate(np.random.default_rng(2), 20, "pinpoint"))
    profile = screener.model.profile
    usual = profile.measure(measured.curves, measured.features)[0]
    for field in fields(profile.curves.scoring)[:-2]:  # the last two need a constant time point
        scoring = replace(
            profile.curves.scoring, **{field.name: 0.01 if field.name == "shape_share" else 0.9}
        )
        other = replace(profile, curves=replace(profile.curves, scoring=scoring))
        assert not np.array_equal(other.measure(measured.curves, measured.features)[0], usual)


def test_a_model_of_format_1_gets_the_constants_of_its_release_and_keeps_them(tmp_path):
    (tmp_path / "old.json").write_bytes(gzip.decompress(RELEASED.read_bytes()))
    fs.load(tmp_path / "old.json").save(tmp_path / "new.json")
    screener = fs.load(tmp_path / "new.json").screener
    assert (screener.preparation.tuning.padding, screener.preparation.tuning.low_pass) == (
        0.05,
        0.06,
    )
    for profile in (screener.model.profile, screener.model.alternatives[0].membership.profile):
        assert (profile.curves.scoring.damping, profile.curves.scoring.penalty_from) == (10, 3)
