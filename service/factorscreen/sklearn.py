"""A class model as a scikit-learn outlier detector. It needs the extra `sklearn`."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted, validate_data

from factorscreen.arrays import Floats, Ints
from factorscreen.errors import Refusal
from factorscreen.methods.class_model import Promise
from factorscreen.methods.extraction import Extraction
from factorscreen.models.model import fit
from factorscreen.models.options import FitOptions
from factorscreen.series.series_set import Signal

_DEFAULT = FitOptions()


class ClassModelDetector(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """A row of X is a curve at `times`, with NaN for a gap. The options are those of `fs.fit`.

    `predict` gives 1 for a member, and -1 for a non-member or a curve that cannot be judged. The
    fitted `model_` tells those apart, and can be saved for a server.
    """

    # With metadata routing, the groups that a cross-validation splits by reach `fit` too.
    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        *,
        signal: Signal = "generic",
        times: ArrayLike | None = None,
        time_range: ArrayLike | None = _DEFAULT.time_range,
        false_alarm_rate: float = _DEFAULT.false_alarm_rate,
        factors: int | None = _DEFAULT.factors,
        extraction: Extraction = _DEFAULT.extraction,
        promise: Promise = _DEFAULT.promise,
    ) -> None:
        self.signal = signal
        self.times = times
        self.time_range = time_range
        self.false_alarm_rate = false_alarm_rate
        self.factors = factors
        self.extraction = extraction
        self.promise = promise

    def fit(self, X: ArrayLike, y: object = None, groups: ArrayLike | None = None) -> Self:
        """`groups` names each curve's subject; without it each curve counts as a person."""
        curves = self._curves(X, ensure_min_samples=2, ensure_min_features=2)
        with _as_value_errors():
            self.model_ = fit(curves, subjects=groups, **self.get_params())
        # A member's p-value exceeds the rate.
        self.offset_ = math.nextafter(self.false_alarm_rate, 1)
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each curve's conformal p-value, or 0 where it cannot be judged."""
        check_is_fitted(self)
        curves = self._curves(X, reset=False)
        with _as_value_errors():
            return np.nan_to_num(self.model_.screen(curves, times=self.times).p_value)

    def decision_function(self, X: ArrayLike) -> Floats:
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> Ints:
        return np.where(self.decision_function(X) >= 0, 1, -1)

    def score(self, X: ArrayLike, y: ArrayLike | None = None, sample_weight: Any = None) -> float:
        """The share of predictions that equal `y`, which holds 1 or -1; without it, of members."""
        predicted = self.predict(X)
        truth = np.ones_like(predicted) if y is None else y
        return float(accuracy_score(truth, predicted, sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _curves(self, X: ArrayLike, **checks: Any) -> Floats:
        return validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", **checks)


@contextmanager
def _as_value_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise ValueError(refusal.detail) from refusal
