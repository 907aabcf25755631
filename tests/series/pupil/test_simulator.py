import numpy as np
from scipy.stats import kurtosis

from factorscreen.series.pupil.simulator import draw_people, record, simulate, visit


def test_the_default_recording_is_named_and_repeatable():
    series = simulate(np.random.default_rng(0), 3, "weak", repeats=2)
    assert series.values.shape == (6, 155, 1)
    np.testing.assert_allclose(np.diff(series.times), 0.02)
    assert len(set(series.ids)) == 6 and len(set(series.subjects)) == 3
    assert set(series.labels) == {"weak"}
    again = simulate(np.random.default_rng(0), 3, "weak", repeats=2)
    np.testing.assert_array_equal(series.values, again.values)


def test_responses_differ_as_named():
    curves = {
        response: simulate(np.random.default_rng(1), 200, response).values[..., 0].mean(axis=0)
        for response in ("healthy", "slow", "weak", "pinpoint")
    }
    assert 1.3 < np.ptp(curves["healthy"]) < 2
    assert curves["slow"].argmin() > curves["healthy"].argmin() + 3
    assert np.ptp(curves["weak"]) < 0.6 * np.ptp(curves["healthy"])
    assert curves["pinpoint"].max() < 2


def test_people_differ_more_than_their_visits():
    baselines = simulate(np.random.default_rng(2), 100, repeats=5).values[:, 0].reshape(100, 5)
    assert baselines.mean(axis=1).std() > 2 * baselines.std(axis=1).mean() > 0.2


def test_noise_has_the_stated_size_and_tails():
    rng = np.random.default_rng(3)
    reflexes = visit(rng, draw_people(rng, 300))
    truth = record(rng, reflexes, noise=0).values
    normal, heavy = (
        (record(rng, reflexes, noise=0.05, heavy_tails=tails).values - truth).ravel()
        for tails in (False, True)
    )
    np.testing.assert_allclose([normal.std(), heavy.std()], 0.05, rtol=0.1)
    assert kurtosis(normal) < 0.2 < 5 < kurtosis(heavy)


def test_the_stated_shares_are_spoiled():
    whole, blinking, spoiled = (
        simulate(np.random.default_rng(4), 100, **options).values[..., 0]
        for options in ({}, {"blinks": 0.2}, {"artefacts": 0.03})
    )
    assert np.isnan(blinking).any(axis=1).sum() == 20
    assert (spoiled != whole).any(axis=1).sum() == 3
