"""The numbers of each `Verdict`, as parts of its JSON."""

import numpy as np

from factorscreen.methods.class_model import DISTANCES
from factorscreen.models.assessment import Assessment
from factorscreen.models.json_rows import json_rows
from factorscreen.models.shares import share_columns
from factorscreen.series.pupil.parameters import PARAMETERS

_OF_A_RETAKE = (
    b'"chi2_u":null,"chi2_f":null,"p_value":null,"score":null,'
    b'"statistics":null,"signs":{},"change":null,"factors":null'
)
_OF_A_FAULT = b'"parameters":null,"filled_share":null'


def numbers_of(assessment: Assessment) -> tuple[list[bytes], list[bytes]]:
    """For each curve, those of its visit and its own."""
    visits = [*_of_visits(assessment), _OF_A_RETAKE]  # at `UNMEASURED`
    return [visits[place] for place in assessment.places.tolist()], _of_curves(assessment)


def _of_visits(assessment: Assessment) -> list[bytes]:
    screener, judgement = assessment.screener, assessment.judgement
    statistics, signs = list(judgement.statistics.T), screener.model.profile.signs
    return json_rows(
        {
            "chi2_u": statistics[0],
            "chi2_f": statistics[1],
            "p_value": judgement.p_values,
            "score": judgement.scores,
            "statistics": dict(zip(screener.model.limits, statistics, strict=True)),
            "signs": dict(zip(signs, statistics[len(DISTANCES) :], strict=False)),
            "change": share_columns(screener, assessment.departures),
            "factors": list(assessment.corrected.factors.T),
        }
    )


def _of_curves(assessment: Assessment) -> list[bytes]:
    measured = assessment.pooled.measured
    measures, parameters = measured.prepared.parameters, None
    if measures.shape[1]:
        percentiles = assessment.screener.percentiles(measures).round(1)
        parameters = {
            name: {"value": values, "percentile": ranks}
            for name, values, ranks in zip(PARAMETERS, measures.T, percentiles.T, strict=False)
        }
    rows = json_rows({"parameters": parameters, "filled_share": assessment.filled_shares})
    for row in np.flatnonzero(measured.prepared.faults).tolist():
        rows[row] = _OF_A_FAULT
    return rows
