"""Gather each person's earlier visits, and what they predict."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from heapq import merge
from typing import NamedTuple

import numpy as np

from factorscreen.arrays import Bools, Floats
from factorscreen.methods.class_model import ClassModel, Expectation, Measures
from factorscreen.models.occasions import Occasion


class Accepted(NamedTuple):
    """A visit that belongs to its person's history."""

    occasion: Occasion
    coordinates: bytes
    """Doubles, free of any station's offset; none if the model cannot measure the visit."""


Question = tuple[str, Occasion]
Recall = Callable[[Sequence[Question]], Sequence[Sequence[Accepted]]]
"""For each subject and occasion, what `latest_days` leaves of the accepted visits before it."""


def recall_nothing(questions: Sequence[Question]) -> Sequence[Sequence[Accepted]]:
    return [()] * len(questions)


def expect(
    model: ClassModel,
    measures: Measures,
    questions: dict[int, Question],
    recall: Recall,
    accepted: Bools | None,
    judged: Bools,
) -> Expectation:
    """What is expected of each visit. Those with a subject are in `questions`, by their row.

    A person's visits are taken in the order of time, as if each had been sent alone: an earlier one
    that is `judged` joins the history if it is a member or, given `accepted`, if that says so.
    """
    expected = Expectation.of_strangers(*measures.coordinates.shape)
    recalled = dict(zip(questions, recall(list(questions.values())), strict=True))
    own: dict[str, list[Accepted]] = defaultdict(list)
    rounds = _rounds(questions)
    for number, rows in enumerate(rounds, 1):
        histories = []
        for row in rows:
            subject, occasion = questions[row]
            earlier = recalled[row]
            if subject in own:
                both: Iterable[Accepted] = reversed(own[subject])
                if earlier:
                    both = merge(both, earlier, key=_moment, reverse=True)
                earlier = latest_days(both, occasion, model.remembers)
            histories.append([visit.coordinates for visit in earlier])
        part, places = expectation_of(model, histories), np.array(rows)
        for whole, values in zip(expected, part, strict=True):
            whole[places] = values
        if number < len(rounds):
            joins = (
                model.judge(measures.take(places), part).members
                if accepted is None
                else accepted[places]
            )
            for row in places[joins & judged[places]].tolist():
                subject, occasion = questions[row]
                if own[subject] and own[subject][-1].occasion.day == occasion.day:
                    own[subject].pop()  # only a day's last counts
                own[subject].append(Accepted(occasion, measures.coordinates[row].tobytes()))
    return expected


def latest_days(earlier: Iterable[Accepted], now: Occasion, most: int) -> list[Accepted]:
    """From visits newest first, each day's last."""
    days: dict[Hashable, Accepted] = {}
    for visit in earlier:
        if visit.occasion.day not in days and visit.occasion.precedes(now):
            days[visit.occasion.day] = visit
            if len(days) == most:
                break
    return list(days.values())


def expectation_of(model: ClassModel, histories: Sequence[Sequence[bytes]]) -> Expectation:
    traits = model.profile.traits
    assert traits
    packed, width = list(map(b"".join, histories)), len(traits.between)
    counts = np.array(list(map(len, packed)), np.int64) // traits.between.nbytes
    if not counts.any():
        return Expectation.of_strangers(len(counts), width)
    earlier = np.full((len(counts), counts.max(), width), np.nan)
    earlier[np.arange(counts.max()) < counts[:, None]] = as_table(model, packed)
    return traits.expect(earlier, counts)


def as_table(model: ClassModel, coordinates: Iterable[bytes]) -> Floats:
    """Visit × coordinate."""
    assert model.profile.traits
    return np.frombuffer(b"".join(coordinates)).reshape(-1, len(model.profile.traits.between))


def _rounds(questions: dict[int, Question]) -> list[list[int]]:
    """The rows of everybody's first visit, then of their second. Equal times share a round."""
    rounds: dict[int, list[int]] = defaultdict(list)
    latest: dict[str, tuple[int, int]] = {}
    for row, (subject, now) in sorted(questions.items(), key=lambda item: item[1][1].moment):
        number, moment = latest.get(subject, (0, now.moment))
        latest[subject] = number + (now.moment > moment), now.moment
        rounds[latest[subject][0]].append(row)
    return list(rounds.values())


def _moment(visit: Accepted) -> int:
    return visit.occasion.moment
