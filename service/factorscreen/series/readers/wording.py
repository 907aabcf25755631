"""How notes and refusals quote a file, briefly however large it is."""

from collections.abc import Sequence

_MOST_CHARACTERS = 60
_MOST_ITEMS = 8


def quoted(cell: object) -> str:
    text = "" if cell is None else str(cell)
    text = text.removesuffix(".0") if isinstance(cell, float) else text
    return repr(text if len(text) <= _MOST_CHARACTERS else text[:_MOST_CHARACTERS] + "…")


def listed(cells: Sequence[object]) -> str:
    more = len(cells) - _MOST_ITEMS
    shown = ", ".join(map(quoted, cells[:_MOST_ITEMS]))
    return f"{shown} and {more:,} more" if more > 0 else shown
