"""A total that grows with every change to the records, by which a cache of them is checked.

Each commit adds to one of many rows, so that on PostgreSQL it seldom waits for another.
"""

import random

from sqlalchemy import Connection

from factorscreen.server.store.database import run

SLOTS = 61
_ADD = (
    "INSERT INTO record_changes (slot, total) VALUES (?, ?) "
    "ON CONFLICT (slot) DO UPDATE SET total = record_changes.total + excluded.total"
)


def note(connection: Connection) -> int:
    """Call in each transaction that adds, settles or deletes records. Returns what it adds.

    Call it late: two commits may share a row, which stays locked until the commit.
    """
    step = random.randint(1, 2**16)  # so that no later commit passes for one lost in a failover
    run(connection, _ADD, step % SLOTS, step)
    return step


def total(connection: Connection) -> int:
    return int(run(connection, "SELECT coalesce(sum(total), 0) FROM record_changes")[0][0])
