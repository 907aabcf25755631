"""Judge measured curves, giving the fields of `Verdict` as plain dicts, for speed."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from factorscreen.methods.class_model import Explanation, Scores, explain
from factorscreen.models.measuring import Measured
from factorscreen.models.messages import MEMBER, non_member_message, retake_message
from factorscreen.models.screener import Screener
from factorscreen.series.pupil.parameters import PARAMETERS

Fields = dict[str, Any]

_UNSCORED = dict.fromkeys(("chi2_u", "chi2_f", "p_value", "statistics", "factors"))
_NOTHING_TO_EXPLAIN = {"stretches": (), "excess_factors": ()}


def judge(screener: Screener, measured: Measured) -> Iterator[Fields]:
    """One verdict for each row, in order, without the fields that identify the series."""
    scored = _scored(screener, measured)
    parameters = _parameters(screener, measured)
    filled = measured.filled_shares.tolist()
    for row, judged in enumerate(measured.judged.tolist()):
        fields = next(scored) if judged else _retake(measured.reasons(row))
        fields["parameters"] = next(parameters)
        fields["filled_share"] = filled[row] if judged else None
        yield fields


def _retake(reasons: list[str]) -> Fields:
    verdict = {"decision": "retake", "reasons": reasons, "message": retake_message(reasons)}
    return {**verdict, **_UNSCORED, "alternatives": (), **_NOTHING_TO_EXPLAIN}


def _scored(screener: Screener, measured: Measured) -> Iterator[Fields]:
    scores, limits = screener.score(measured), list(screener.model.limits)
    explanations = iter(_explanations(screener, measured, scores))
    alternatives = _alternatives(scores)
    columns = (scores.members, scores.statistics, scores.p_values, scores.factors)
    for place, (member, values, p_value, factors) in enumerate(
        zip(*(c.tolist() for c in columns), strict=True)
    ):
        statistics = dict(zip(limits, values, strict=True))
        fields = {
            "decision": "member",
            "reasons": (),
            "message": MEMBER,
            "chi2_u": statistics["chi2_u"],
            "chi2_f": statistics["chi2_f"],
            "p_value": p_value,
            "statistics": statistics,
            "factors": factors,
            "alternatives": alternatives[place] if alternatives else (),
            **_NOTHING_TO_EXPLAIN,
        }
        if not member:
            reasons = list(compress(limits, scores.exceeded[place].tolist()))
            fields |= _non_member(screener, reasons, next(explanations))
        yield fields


def _explanations(screener: Screener, measured: Measured, scores: Scores) -> list[Explanation]:
    if scores.members.all():
        return []
    outside = measured.curves[np.flatnonzero(measured.judged)[~scores.members]]
    return explain(screener.model, outside, segment_length=len(screener.preparation.times))


def _non_member(screener: Screener, reasons: list[str], explanation: Explanation) -> Fields:
    times = screener.preparation.times
    stretches = [
        {
            "variable": screener.variables[stretch.first // len(times)],
            "start": times.item(stretch.first % len(times)),
            "end": times.item(stretch.last % len(times)),
            "direction": "above" if stretch.above else "below",
            "against": "own_factors" if explanation.of_shape else "class",
            "share": round(float(stretch.share), 3),
        }
        for stretch in explanation.stretches
    ]
    return {
        "decision": "non_member",
        "reasons": reasons,
        "message": non_member_message(screener, reasons, stretches),
        "stretches": stretches,
        "excess_factors": [int(factor) + 1 for factor in explanation.factors],
    }


def _alternatives(scores: Scores) -> list[tuple[Fields, ...]]:
    names = {True: "member", False: "non_member", None: None}
    columns = []
    for own in scores.alternatives:
        ratios = own.log_likelihood_ratios.tolist()
        members = [None] * len(ratios) if own.members is None else own.members.tolist()
        columns.append(
            [
                {
                    "label": own.label,
                    "decision": names[member],
                    "log_likelihood_ratio": ratio,
                    "limit": own.limit,
                }
                for member, ratio in zip(members, ratios, strict=True)
            ]
        )
    return list(zip(*columns, strict=True))


def _parameters(screener: Screener, measured: Measured) -> Iterator[Fields | None]:
    measures, faults = measured.prepared.parameters, measured.prepared.faults.tolist()
    values, percentiles = measures[:, : len(PARAMETERS)], screener.percentiles(measures).round(1)
    for fault, own, places in zip(faults, values.tolist(), percentiles.tolist(), strict=True):
        pairs = zip(PARAMETERS, own, places, strict=True)
        yield {n: {"value": v, "percentile": p} for n, v, p in pairs} if own and not fault else None
