"""Effects, which are logarithms of ratios, as the shares that people read."""

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.class_model import EFFECTS
from factorscreen.models.screener import Screener

Shares = dict[str, float | None]
"""The fields of `Effects`."""


def share_columns(screener: Screener, effects: Floats) -> dict[str, Floats | None] | None:
    """Of rows of `EFFECTS`. None for one that the signal cannot show, or for all of them."""
    traits = screener.model.profile.traits
    shown = list(map(any, traits.effects.tolist())) if traits else []
    if not any(shown):
        return None
    shares = np.expm1(effects.clip(-5, 5)).round(4).T
    return {
        name: own if can else None for name, own, can in zip(EFFECTS, shares, shown, strict=True)
    }


def as_shares(screener: Screener, effects: Floats) -> list[Shares | None]:
    nothing = [None] * len(effects)
    if not (columns := share_columns(screener, effects)):
        return [*nothing]
    rows = zip(*(nothing if own is None else own.tolist() for own in columns.values()), strict=True)
    return [dict(zip(EFFECTS, row, strict=True)) for row in rows]


def as_changes(screener: Screener, effects: Floats) -> list[Shares | None]:
    """Like `as_shares`, with None also for a row of zeros."""
    if not effects.any():
        return [None] * len(effects)
    return [own if own and any(own.values()) else None for own in as_shares(screener, effects)]
