"""An assessment as the fields of `Verdict`. For speed they are built by column."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

import msgspec
import numpy as np

from factorscreen.arrays import Ints
from factorscreen.methods.class_model import DISTANCES, Explanation, explain
from factorscreen.models.assessment import UNMEASURED, Assessment
from factorscreen.models.messages import member_message, non_member_message, retake_message
from factorscreen.models.screener import Screener
from factorscreen.models.shares import as_changes, as_shares
from factorscreen.models.verdict_numbers import numbers_of

Fields = dict[str, Any]

_OF_A_RETAKE: Fields = {
    **{"decision": "retake", "history": 0},
    **dict.fromkeys(("alternatives", "stretches", "excess_factors"), ()),
}


def words_of(assessment: Assessment) -> dict[str, list[Any]]:
    """A column for each field that `numbers_of` leaves out, with a row for each curve."""
    columns, places = _by_visit(assessment), assessment.places.tolist()
    if places != list(range(len(columns["decision"]))):
        for name, column in columns.items():
            column.append(_OF_A_RETAKE.get(name))  # at `UNMEASURED`
            columns[name] = [column[place] for place in places]
        for row in np.flatnonzero(assessment.places == UNMEASURED).tolist():
            columns["reasons"][row] = reasons = assessment.retake_reasons(row)
            columns["message"][row] = retake_message(reasons)
    return columns


def as_json(assessment: Assessment, words: Mapping[str, Sequence[Any]]) -> list[bytes]:
    """Each curve's verdict. `words` has the columns of `words_of`, and any others."""
    heads = map(msgspec.json.encode, map(_struct_type(*words), *words.values()))
    parts = zip(heads, *numbers_of(assessment), strict=True)
    return [b"%b,%b,%b}" % (head[:-1], visit, curve) for head, visit, curve in parts]


@lru_cache
def _struct_type(*names: str) -> Any:
    return msgspec.defstruct("Fields", names, gc=False)


def _by_visit(assessment: Assessment) -> dict[str, list[Any]]:
    screener, judgement = assessment.screener, assessment.judgement
    history = assessment.expected.visits.tolist()
    count, messages = len(history), {visits: member_message(visits) for visits in set(history)}
    columns: dict[str, list[Any]] = {
        "decision": ["member"] * count,
        "reasons": [()] * count,
        "message": [messages[visits] for visits in history],
        "history": history,
        "station_offset": as_changes(screener, assessment.offsets),
        "alternatives": _alternatives(assessment) or [()] * count,
        "stretches": [()] * count,
        "excess_factors": [()] * count,
    }
    if not len(outside := np.flatnonzero(~judgement.members)):
        return columns
    for place, explanation, exceeded, change in zip(
        outside.tolist(),
        _explanations(assessment, outside),
        judgement.exceeded[outside].tolist(),
        as_shares(screener, assessment.departures[outside]),
        strict=True,
    ):
        fields = {name: column[place] for name, column in columns.items()}
        reasons = list(compress(screener.model.limits, exceeded))
        fields |= {"decision": "non_member", "reasons": reasons, "change": change}
        fields |= _explained(screener, explanation, history[place])
        fields["message"] = non_member_message(screener, fields)
        for name, column in columns.items():
            column[place] = fields[name]
    return columns


def _explanations(assessment: Assessment, outside: Ints) -> list[Explanation]:
    screener, judgement = assessment.screener, assessment.judgement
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
