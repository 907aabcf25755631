"""The check that curves can serve as personal baselines."""

from collections import Counter

from factorscreen.errors import Refusal
from factorscreen.models.measuring import RETAKE_ADVICE, Measured
from factorscreen.models.screener import Screener
from factorscreen.series.series_set import SeriesSet

MAX_CURVES = 100


def check_baselines(screener: Screener, series: SeriesSet) -> None:
    if screener.baseline_label is None:
        raise Refusal(
            "model_without_baselines",
            "This version does not use baselines. Fit one with `baseline_label`; on a server, "
            "activate it or name it in `version`.",
        )
    if None in series.subjects:
        raise Refusal("subject_required", "Name the subject of each baseline curve.")
    if max(Counter(series.subjects).values()) > MAX_CURVES:
        raise Refusal("too_much_data", f"A baseline has at most {MAX_CURVES} curves. Send fewer.")
    measured = Measured.of(screener.preparation.apply(series))
    for row in range(len(series)):
        if not measured.judged[row]:
            advice = " ".join(RETAKE_ADVICE[reason] for reason in measured.reasons(row))
            raise Refusal(
                "unusable_baseline", f"The baseline cannot use {series.name_of(row)}. {advice}"
            )
