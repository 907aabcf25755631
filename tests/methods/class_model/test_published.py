import numpy as np
import pytest
from scipy.stats import chi2

from factorscreen.methods.class_model import RuleOptions, fit_class_model, published_rejections
from tests.methods.class_model.cohorts import POINTS, cohort_of, draw, score


def paper(cohort, curve, factors):
    """The paper's iteration and its equations 8 to 15, sum by sum."""
    points, means, rms = range(POINTS), cohort.mean(axis=0), cohort.std(axis=0, ddof=1)
    covariance, reduced = np.cov(cohort.T), np.corrcoef(cohort.T)
    for _ in range(100):
        values, vectors = np.linalg.eigh(reduced)
        a = vectors[:, -factors:] * np.sqrt(values[-factors:])
        np.fill_diagonal(reduced, (a * a).sum(axis=1))
    w = np.linalg.solve(covariance, curve - means)  # 9
    f = [sum(w[i] * rms[i] * a[i, k] for i in points) for k in range(factors)]  # 10
    chi2_f = sum(each**2 for each in f)  # 12
    chi2_u = sum(  # 14
        w[i] * (covariance[i, j] - rms[i] * rms[j] * (a[i] @ a[j])) * w[j]
        for i in points
        for j in points
    )
    member = chi2_u < chi2.ppf(0.9, POINTS) and chi2_f < chi2.ppf(0.8, factors)  # 15
    return chi2_u, chi2_f, member


@pytest.mark.parametrize("factors", [1, 3])
def test_the_rule_equals_the_papers_equations(factors):
    rng = np.random.default_rng(0)
    cohort, new = draw(rng, 300), draw(rng, 12)
    settings = RuleOptions(factors=factors, rule="published", confidence_u=0.9, confidence_f=0.8)
    model = fit_class_model(cohort_of(cohort), settings).model
    scores, expected = score(model, new), np.array([paper(cohort, c, factors) for c in new])
    np.testing.assert_allclose(scores.statistics, expected[:, :2], rtol=1e-7)
    assert scores.members.tolist() == expected[:, 2].tolist()
    assert 0 < scores.members.sum() < len(new)
    np.testing.assert_allclose(model.rms, cohort.std(axis=0, ddof=1))


def test_the_report_tells_the_rate_that_new_curves_get():
    rng = np.random.default_rng(1)
    cohort, settings = cohort_of(draw(rng, 250)), RuleOptions(factors=3, rule="published")
    fit = fit_class_model(cohort, settings)
    realised = 1 - score(fit.model, draw(rng, 4000)).members.mean()
    assert realised > 0.15
    assert fit.report.false_alarm_rate.estimate == pytest.approx(realised, abs=0.08)
    assert published_rejections(cohort, settings, 3) == fit.report.false_alarm_rate


def test_a_singular_matrix_gives_no_rate():
    cohort = cohort_of(draw(np.random.default_rng(2), 30))
    assert published_rejections(cohort, RuleOptions(), 3) is None
