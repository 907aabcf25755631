import numpy as np
import pytest
import sklearn
from sklearn.model_selection import GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import factorscreen as fs
from factorscreen.series.pupil.simulator import simulate
from factorscreen.sklearn import ClassModelDetector

COHORT = simulate(np.random.default_rng(0), 80, repeats=3)
CURVES, TIMES, PEOPLE = COHORT.values[..., 0], COHORT.times[0], COHORT.subjects


def detector():
    return ClassModelDetector(signal="pupil_mm", times=TIMES)


# The checks fit as few as ten rows, which cannot carry a rate of 5%.
@parametrize_with_checks([ClassModelDetector(false_alarm_rate=0.2)])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_it_decides_as_the_library_does_and_passes_no_retake():
    new = np.vstack([CURVES[:20], simulate(np.random.default_rng(1), 20, "weak").values[..., 0]])
    new[0, 20:60] = np.nan
    results = fs.fit(CURVES, signal="pupil_mm", times=TIMES, subjects=PEOPLE).screen(new)
    fitted = detector().fit(CURVES, groups=PEOPLE)
    assert set(results.decision) == {"member", "non_member", "retake"}
    assert ((fitted.predict(new) == 1) == (results.decision == "member")).all()
    np.testing.assert_array_equal(fitted.score_samples(new)[1:], results.p_value[1:])


def test_it_is_cross_validated_in_a_pipeline_by_groups():
    pipeline = make_pipeline(FunctionTransformer(lambda tenths: tenths / 10), detector())
    scores = cross_val_score(pipeline, 10 * CURVES, groups=PEOPLE, cv=GroupKFold(4))
    assert 0.85 < scores.mean() < 1

    with sklearn.config_context(enable_metadata_routing=True):
        params = {"groups": np.array(PEOPLE)}
        runs = cross_validate(
            pipeline, 10 * CURVES, params=params, cv=GroupKFold(4), return_estimator=True
        )
    assert runs["test_score"].min() > 0.8
    assert [run[-1].model_.report.subjects for run in runs["estimator"]] == [60] * 4


def test_a_refusal_is_a_value_error():
    with pytest.raises(ValueError, match="at least 19 subjects"):
        detector().fit(CURVES[:30], groups=PEOPLE[:30])


def test_its_score_takes_a_column_and_no_short_list():
    fitted = detector().fit(CURVES)
    assert fitted.score(CURVES, fitted.predict(CURVES)[:, None]) == 1
    with pytest.raises(ValueError, match="inconsistent numbers"):
        fitted.score(CURVES, [1])
