"""A running checksum of the records, by which a process keeps its cache of them in step.

A new record adds a number that its id tells, so a reader knows when it has found all new ones. Any
other change adds more than those could. Each commit adds to one of many rows, so that on PostgreSQL
it seldom waits for another.
"""

import random
from collections.abc import Iterable

from sqlalchemy import Connection

from factorscreen.resources.ids import POSITION_DIGITS
from factorscreen.server.store.database import run

SLOTS = 61
MARKS = 2**22
MOST_NEW = 2048
REWRITE = MOST_NEW * MARKS + 1
TOTAL = "SELECT coalesce(sum(total), 0) FROM record_changes"
_ADD = (
    "INSERT INTO record_changes (slot, total) VALUES (?, ?) "
    "ON CONFLICT (slot) DO UPDATE SET total = record_changes.total + excluded.total"
)


def mark(record_id: str) -> int:
    """From the random digits of its request's id."""
    return 1 + int(record_id[-POSITION_DIGITS - 6 : -POSITION_DIGITS], 16) % MARKS


def note(connection: Connection, new_ids: Iterable[str] = ()) -> int:
    """Call in each transaction that adds, settles or deletes records. Returns what it adds.

    Call it late: two commits may share a row, which stays locked until the commit.
    """
    # At random, so that no later commit passes for one that was lost in a failover.
    step = sum(map(mark, new_ids)) or REWRITE + random.randrange(MARKS)
    run(connection, _ADD, step % SLOTS, step)
    return step
