"""A history that the caller passes as curves, where there are no records to read it from."""

from bisect import bisect
from collections import defaultdict

from factorscreen.errors import Refusal
from factorscreen.models.assessment import pool_visits
from factorscreen.models.histories import Accepted, Recall, latest_days
from factorscreen.models.occasions import Occasion
from factorscreen.models.screener import Screener
from factorscreen.series.series_set import SeriesSet
from factorscreen.series.timestamps import moment_of

LONG_AGO = -(2**62)


def recall_from(screener: Screener, earlier: SeriesSet, series: SeriesSet) -> Recall:
    """Every visit of `earlier` that can be judged is accepted."""
    if not screener.model.remembers:
        raise Refusal(
            "model_without_history",
            "This model judges everybody as a stranger, so it cannot use `history`. Its report's "
            "`history_advice` says what a cohort needs.",
        )
    if None in earlier.subjects or not any(series.subjects):
        raise Refusal(
            "subject_required", "Name the subject of each curve, and of each earlier one."
        )
    pooled = pool_visits(screener, earlier, screener.measure(earlier))
    visits: dict[str | None, list[Accepted]] = defaultdict(list)
    for place, row in pooled.firsts():
        at, visit = earlier.recorded_at[row], earlier.visits[row]
        # A visit with no date is a day of its own, before every date.
        occasion = (
            Occasion.of(at, visit, 0) if moment_of(at) else Occasion(LONG_AGO + row, -row, None)
        )
        coordinates = pooled.measures.coordinates[place].tobytes()
        visits[earlier.subjects[row]].append(Accepted(occasion, coordinates))
    for own in visits.values():
        own.sort(key=_newest_first)

    def before(subject: str, now: Occasion) -> list[Accepted]:
        own = visits[subject]
        places = range(bisect(own, -now.moment, key=_newest_first), len(own))
        return latest_days(map(own.__getitem__, places), now, screener.model.remembers)

    return lambda questions: [before(*question) for question in questions]


def _newest_first(visit: Accepted) -> int:
    return -visit.occasion.moment
