"""An assessment as the fields of `Verdict`. For speed they are built by column, as structs."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import compress
from typing import Any

import msgspec
import numpy as np

from factorscreen.arrays import Floats, Ints
from factorscreen.methods.class_model import DISTANCES, EFFECTS, Explanation, explain
from factorscreen.models.assessment import UNMEASURED, Assessment
from factorscreen.models.measuring import Measured
from factorscreen.models.messages import member_message, non_member_message, retake_message
from factorscreen.models.screener import Screener
from factorscreen.series.pupil.parameters import PARAMETERS

Fields = dict[str, Any]

_OF_A_RETAKE: Fields = {
    **{"decision": "retake", "signs": {}, "history": 0},
    **dict.fromkeys(("alternatives", "stretches", "excess_factors"), ()),
}


def judge(assessment: Assessment) -> list[Fields]:
    """One verdict for each curve, in order, without the fields that identify the series."""
    columns = verdict_columns(assessment)
    return msgspec.to_builtins(as_structs(columns, columns.values()))


def verdict_columns(assessment: Assessment) -> dict[str, list[Any]]:
    measured, places = assessment.pooled.measured, assessment.places.tolist()
    columns, filled = _by_visit(assessment), measured.filled_shares.tolist()
    if places != list(range(len(columns["decision"]))):
        for name, column in columns.items():
            column.append(_OF_A_RETAKE.get(name))  # at `UNMEASURED`
            columns[name] = [column[place] for place in places]
    for row in np.flatnonzero(~measured.judged | (assessment.places == UNMEASURED)).tolist():
        filled[row] = None
        if places[row] == UNMEASURED:
            columns["reasons"][row] = reasons = assessment.retake_reasons(row)
            columns["message"][row] = retake_message(reasons)
    columns |= {"parameters": _parameters(assessment.screener, measured), "filled_share": filled}
    return columns


def as_shares(screener: Screener, effects: Floats) -> list[Fields | None]:
    """Rows of `EFFECTS` as the fields of `Effects`; None where the signal shows none."""
    traits = screener.model.profile.traits
    shown = [own.any() for own in traits.effects] if traits else []
    if not any(shown):
        return [None] * len(effects)
    shares = np.expm1(effects.clip(-5, 5)).round(4).T.tolist()
    columns = (own if can else [None] * len(own) for own, can in zip(shares, shown, strict=True))
    return msgspec.to_builtins(as_structs(EFFECTS, columns))


def as_changes(screener: Screener, effects: Floats) -> list[Fields | None]:
    """Like `as_shares`, with None also for a row of zeros."""
    if not effects.any():
        return [None] * len(effects)
    return [own if own and any(own.values()) else None for own in as_shares(screener, effects)]


def as_structs(names: Iterable[str], columns: Iterable[Iterable[Any]]) -> list[Any]:
    return list(map(_struct_type(*names), *columns))


@lru_cache(256)
def _struct_type(*names: str) -> Any:
    return msgspec.defstruct("Fields", names, gc=False)


def _by_visit(assessment: Assessment) -> dict[str, list[Any]]:
    screener, judgement = assessment.screener, assessment.judgement
    limits, signs = list(screener.model.limits), screener.model.profile.signs
    statistics, history = judgement.statistics.T.tolist(), assessment.expected.visits.tolist()
    count, of_signs = len(history), statistics[len(DISTANCES) :][: len(signs)]
    messages = {visits: member_message(visits) for visits in set(history)}
    columns: dict[str, list[Any]] = {
        "decision": ["member"] * count,
        "reasons": [()] * count,
        "message": [messages[visits] for visits in history],
        "chi2_u": statistics[0],
        "chi2_f": statistics[1],
        "p_value": judgement.p_values.tolist(),
        "score": judgement.scores.tolist(),
        "statistics": [
            dict(zip(limits, own, strict=True)) for own in zip(*statistics, strict=True)
        ],
        "signs": as_structs(signs, of_signs) if signs else [{}] * count,
        "history": history,
        "change": as_shares(screener, assessment.departures),
        "station_offset": as_changes(screener, assessment.offsets),
        "factors": assessment.corrected.factors.tolist(),
        "alternatives": _alternatives(assessment) or [()] * count,
        "stretches": [()] * count,
        "excess_factors": [()] * count,
    }
    outside = np.flatnonzero(~judgement.members)
    explanations, exceeded = _explanations(assessment, outside), judgement.exceeded[outside]
    for place, explanation, own in zip(
        outside.tolist(), explanations, exceeded.tolist(), strict=True
    ):
        fields = {name: column[place] for name, column in columns.items()}
        fields |= {"decision": "non_member", "reasons": list(compress(limits, own))}
        fields |= _explained(screener, explanation, history[place])
        fields["message"] = non_member_message(screener, fields)
        for name, column in columns.items():
            column[place] = fields[name]
    return columns


def _explanations(assessment: Assessment, outside: Ints) -> list[Explanation]:
    screener, judgement = assessment.screener, assessment.judgement
    if not len(outside):
        return []
    signs = judgement.exceeded[outside, len(DISTANCES) :][:, : len(screener.model.profile.signs)]
    personal = (assessment.expected.visits[outside] > 0) & ~judgement.exceeded[outside, 0]
    return explain(
        screener.model,
        assessment.corrected.curves[outside],
        assessment.ranges(outside),
        signs.any(axis=1) | personal,
        len(screener.preparation.times),
    )


def _explained(screener: Screener, explanation: Explanation, history: int) -> Fields:
    times, whose = screener.preparation.times, "person" if history else "class"
    stretches = [
        {
            "variable": screener.variables[stretch.first // len(times)],
            "start": times.item(stretch.first % len(times)),
            "end": times.item(stretch.last % len(times)),
            "direction": "above" if stretch.above else "below",
            "against": "own_factors" if explanation.of_shape else whose,
            "share": round(float(stretch.share), 3),
        }
        for stretch in explanation.stretches
    ]
    return {"stretches": stretches, "excess_factors": [int(k) + 1 for k in explanation.factors]}


def _alternatives(assessment: Assessment) -> list[tuple[Fields, ...]]:
    model, measures = assessment.screener.model, assessment.corrected
    names, columns = {True: "member", False: "non_member", None: None}, []
    for column, other in enumerate(model.alternatives, -len(model.alternatives)):
        ratios = assessment.judgement.statistics[:, column].tolist()
        members = [None] * len(ratios)
        if other.membership:
            members = other.membership.members(measures.curves, measures.features).tolist()
        columns.append(
            [
                {
                    "label": other.label,
                    "decision": names[member],
                    "log_likelihood_ratio": ratio,
                    "limit": model.limits[f"ratio:{other.label}"],
                }
                for member, ratio in zip(members, ratios, strict=True)
            ]
        )
    return list(zip(*columns, strict=True))


def _parameters(screener: Screener, measured: Measured) -> list[Any]:
    measures, faults = measured.prepared.parameters, measured.prepared.faults
    if not measures.shape[1]:
        return [None] * len(faults)
    values, percentiles = measures[:, : len(PARAMETERS)], screener.percentiles(measures).round(1)
    pairs = zip(values.T.tolist(), percentiles.T.tolist(), strict=True)
    found = as_structs(PARAMETERS, (as_structs(("value", "percentile"), pair) for pair in pairs))
    for row in np.flatnonzero(faults).tolist():
        found[row] = None
    return found
