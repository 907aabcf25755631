"""Decisions in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

from factorscreen.models.measuring import RETAKE_ADVICE
from factorscreen.models.screener import Screener

MEMBER = "Within the limits of the class."
STRETCHES_NAMED = 2

_LIMITS = {
    "chi2_u": "its shape is unlike the class's (χ²_u)",
    "chi2_f": "its level or size is unusual for the class (χ²_f)",
    "chi2_pattern": "its traits together are unusual for the class",
}


def retake_message(reasons: Sequence[str]) -> str:
    return " ".join(["The recording cannot be judged.", *(RETAKE_ADVICE[r] for r in reasons)])


def non_member_message(
    screener: Screener, reasons: Sequence[str], stretches: Sequence[Mapping[str, Any]]
) -> str:
    causes = [
        _LIMITS.get(reason) or f"it resembles the class {reason.removeprefix('ratio:')!r}"
        for reason in reasons
    ]
    message = f"Outside the limits of the class: {'; '.join(causes)}."
    if not stretches:
        return message
    is_pupil = screener.preparation.signal != "generic"
    spans = [_span(s, is_pupil, len(screener.variables) > 1) for s in stretches[:STRETCHES_NAMED]]
    return f"{message} The {'pupil' if is_pupil else 'curve'} is {', and '.join(spans)}."


def _span(stretch: Mapping[str, Any], is_pupil: bool, name_variable: bool) -> str:
    start, end, above = stretch["start"], stretch["end"], stretch["direction"] == "above"
    than = "than expected" if stretch["against"] == "class" else "than its overall course suggests"
    where = f" in {stretch['variable']}" if name_variable else ""
    if is_pupil:
        return f"{'wider' if above else 'narrower'} {than}{where} from {start:.2f} to {end:.2f} s"
    return f"{'higher' if above else 'lower'} {than}{where} from {start:g} to {end:g}"
