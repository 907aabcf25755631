"""Decisions in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

from factorscreen.methods.class_model import EFFECTS, SIGNS, Sign
from factorscreen.models.measuring import RETAKE_ADVICE, SET_UP_FAULTS
from factorscreen.models.screener import Screener

STRETCHES_NAMED = 2

_SET_UP_AT_FAULT = ": the station's set-up is at fault"
_LIMITS = {
    "chi2_u": "its shape is unlike the class's (χ²_u)",
    "chi2_f": "its level or size is unusual for the class (χ²_f)",
    "chi2_pattern": "its traits together are unusual",
}
_SIGN_WORDS: dict[Sign, str] = {
    "weak": "reflex is {} weaker",
    "slow": "reflex is {} slower",
    "small": "pupil is {} smaller",
    "wide": "pupil is {} wider",
}


def member_message(history: int) -> str:
    if history:
        return f"Within the range of {_visits(history)}."
    return "Within the limits of the class."


def retake_message(reasons: Sequence[str]) -> str:
    """A fault of the set-up is named alone: it causes others, which no new recording mends."""
    set_up = [reason for reason in reasons if reason in SET_UP_FAULTS]
    lead = f"The recording cannot be judged{_SET_UP_AT_FAULT if set_up else ''}."
    return " ".join([lead, *(RETAKE_ADVICE[reason] for reason in set_up or reasons)])


def non_member_message(screener: Screener, verdict: Mapping[str, Any]) -> str:
    """The signs, in a medic's words; then the other limits, and where the curve departs."""
    signs = _signs(screener, verdict)
    causes = [
        _LIMITS.get(reason) or _likeness(reason.removeprefix("ratio:"), verdict)
        for reason in verdict["reasons"]
        # A sign says more plainly what χ²_pattern has seen.
        if not (reason.startswith("sign:") or (signs and reason == "chi2_pattern"))
    ]
    if signs and not causes:
        return signs
    whose = "for this person" if verdict["history"] else "of the class"
    listed = "; ".join(causes) or _LIMITS["chi2_pattern"]
    message = f"{signs} Also, {listed}." if signs else f"Outside the limits {whose}: {listed}."
    is_pupil, several = screener.preparation.signal != "generic", len(screener.variables) > 1
    spans = [_span(s, is_pupil, several) for s in verdict["stretches"][:STRETCHES_NAMED]]
    if not spans:
        return message
    return f"{message} The {'pupil' if is_pupil else 'curve'} is {', and '.join(spans)}."


def _likeness(label: str, verdict: Mapping[str, Any]) -> str:
    """A curve may be likelier in an alternative class, and yet be outside that class too."""
    other = next(each for each in verdict["alternatives"] if each["label"] == label)
    if other["decision"] == "non_member":
        return f"it is nearer to the class {label!r}, though outside that class's limits too"
    return f"it resembles the class {label!r}"


def _signs(screener: Screener, verdict: Mapping[str, Any]) -> str:
    changes = []
    for sign, (effect, direction) in SIGNS.items():
        if f"sign:{sign}" in verdict["reasons"]:
            share = direction * (verdict["change"][EFFECTS[effect]] or 0)
            if share >= 0.01:
                changes.append(_SIGN_WORDS[sign].format(f"{share:.0%}"))
    than = "this person's baseline" if screener.baseline_label else "is usual in the class"
    than = f"in {_visits(verdict['history'])}" if verdict["history"] else than
    return f"The {' and the '.join(changes)} than {than}." if changes else ""


def _visits(count: int) -> str:
    return f"this person's last {f'{count} visits' if count > 1 else 'visit'}"


def _span(stretch: Mapping[str, Any], is_pupil: bool, name_variable: bool) -> str:
    start, end, above = stretch["start"], stretch["end"], stretch["direction"] == "above"
    of_shape = stretch["against"] == "own_factors"
    than = "than its overall course suggests" if of_shape else "than expected"
    where = f" in {stretch['variable']}" if name_variable else ""
    if is_pupil:
        return f"{'wider' if above else 'narrower'} {than}{where} from {start:.2f} to {end:.2f} s"
    return f"{'higher' if above else 'lower'} {than}{where} from {start:g} to {end:g}"
