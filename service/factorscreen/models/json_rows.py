"""Columns of numbers as rows of JSON, with no Python object made for any number."""

from typing import Any

import numpy as np
import orjson

from factorscreen.arrays import Floats

ROWS_AT_ONCE = 256  # so that the text stays in the CPU's cache
_GAP, _END = b"\x00", b"\x01" * 16  # JSON has neither; a long one is found faster


def json_rows(tree: dict[str, Any]) -> list[bytes]:
    """The members of each row's object, without its braces. The arrays in `tree` are columns."""
    columns: list[Floats] = []

    def leave_a_gap(column: Floats) -> orjson.Fragment:
        columns.append(column)
        return orjson.Fragment(_GAP)

    first, *between, last = orjson.dumps(tree, default=leave_a_gap)[1:-1].split(_GAP)
    table, after_each, rows = np.array(columns).T, (*between, last + _END + first), []
    for start in range(0, len(table), ROWS_AT_ONCE):
        block = table[start : start + ROWS_AT_ONCE]
        numbers = orjson.dumps(block.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)
        # The numbers become the format, and the keys are filled in around them.
        form = b"%%b%b%%b" % numbers[1:-1].replace(b",", b"%b")
        rows += (form % (first, *after_each * len(block))).split(_END)[:-1]
    return rows
