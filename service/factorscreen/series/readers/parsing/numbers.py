"""Numbers as people write them: decimal commas, grouped thousands, and words for 'missing'."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from factorscreen.deferred import pl

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "-", "—", ".", "..", "#н/д"]
)

# A number in any notation. It sorts cells into kinds; `Notation.parse` is the strict one.
_NUMBER = re.compile(
    r"[-+−]?(?:\d{1,3}(?:[ \xa0\u202f'’.,]\d{3}){1,9}|\d+|(?=[.,]\d))(?:[.,]\d*)?(?:[eE][-+]?\d+)?"
)
_EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_ENOUGH_VOTES = 100
_OTHER_MARK = {".": ",", ",": "."}


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def reads_either_way(cell: str) -> bool:
    """1,234 is a little over one, or over a thousand."""
    return _EITHER_WAY.fullmatch(cell) is not None


@dataclass(frozen=True)
class Notation:
    decimal: str = "."
    grouped: bool = False
    """Whether the other mark is known to group thousands. If not, it is refused."""

    @classmethod
    def shown_by(cls, cells: Iterable[str]) -> Notation | None:
        """The notation of most cells that can be read in one way only, if there are any."""
        votes: Counter[str] = Counter()
        grouping = set()
        for cell in cells:
            marks = [mark for mark in cell if mark in ".,"]
            if marks and is_number(cell) and not reads_either_way(cell):
                decimal = marks[-1] if marks.count(marks[-1]) == 1 else _OTHER_MARK[marks[-1]]
                votes[decimal] += 1
                if len(marks) > 1:
                    grouping.add(decimal)
                if votes[decimal] == _ENOUGH_VOTES:
                    break
        if not votes:
            return None
        decimal = votes.most_common(1)[0][0]
        return cls(decimal, decimal in grouping)

    def parse(self, cells: pl.Series) -> tuple[pl.Series, int | None]:
        """The numbers, null where missing, and the place of the first cell that is neither."""
        numbers = self._plain(cells)
        if numbers.null_count() == cells.null_count():
            return numbers, None
        places = (numbers.is_null() & cells.is_not_null()).arg_true()
        odd = cells.gather(places).str.normalize("NFKC").str.strip_chars()
        odd = odd.str.replace("−", "-", literal=True)
        repaired = self._plain(self._ungrouped(odd))
        bad = places.filter(repaired.is_null() & ~odd.str.to_lowercase().is_in(list(MISSING)))
        return numbers.scatter(places, repaired), bad[0] if len(bad) else None

    def _plain(self, cells: pl.Series) -> pl.Series:
        if self.decimal == ",":
            # A point must not pass for a decimal mark here.
            cells = cells.str.replace(".", "?", literal=True).str.replace(",", ".", literal=True)
        return cells.cast(pl.Float64, strict=False)

    def _ungrouped(self, cells: pl.Series) -> pl.Series:
        mark = f"[ '’{_OTHER_MARK[self.decimal] if self.grouped else ''}]"
        in_groups = rf"^[-+]?[1-9]\d{{0,2}}({mark}\d{{3}})+([{self.decimal}]\d*)?$"
        return cells.str.replace_all(mark, "").zip_with(cells.str.contains(in_groups), cells)
