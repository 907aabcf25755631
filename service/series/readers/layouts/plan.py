"""Which way a table lies, and what each of its columns is for."""

import re
from dataclasses import dataclass, field

import polars as pl

from service.errors import Refusal
from service.series.readers.cells import heads, times
from service.series.readers.cells.table import Table
from service.series.readers.layout import Layout, Shape
from service.series.readers.layouts import checks
from service.series.readers.wording import listed, quoted

_PUPIL_SIZE = re.compile(r"value|pupil|diam|size|зрач|диаметр")
_NOT_PUPIL_SIZE = re.compile(r"confidence|quality|blink|gaze|luminance|(^|_)[xy]$|^(sample|index)$")
_FEW_COLUMNS = 10  # more than a pupil tracker has variables, fewer than a curve has samples


@dataclass
class Plan:
    shape: Shape
    pupil: bool
    roles: dict[str, int]
    """The column of each role in `heads.ROLE_NAMES` that the table has."""
    values: list[int]
    calendar: list[int] = field(default_factory=list)
    """What completes the time column: months and days beside years, or dates beside hours."""


def make_plan(table: Table, layout: Layout, pupil: bool) -> Plan:
    checks.check_cells_have_heads(table, layout)
    chosen = [heads.find(table.heads, name, "value_columns") for name in layout.value_columns or []]
    roles = _find_roles(table, layout, chosen, pupil)
    timed = [column for column in times.time_heads(table.heads) if column not in roles.values()]
    checks.check_first_row_is_header(table, timed, layout)
    plan = Plan(layout.layout or _shape(table, layout, roles, timed, pupil), pupil, roles, chosen)
    if plan.shape == "wide":
        _plan_wide(table, layout, plan, timed)
    else:
        _plan_long(table, layout, plan)
    plan.values = list(dict.fromkeys(plan.values))
    if not plan.values:
        raise Refusal(
            "no_data",
            f"No column of values was found among {listed(table.heads)}; {table.line(0)} holds "
            f"{listed([cells[0] for cells in table.columns])}. "
            "Set `value_columns`, `delimiter` or `skip_rows`.",
        )
    if unused := [table.name(column) for column in _spare(table, plan)]:
        table.notes.append(f"These columns were not used: {listed(unused)}.")
    checks.check_last_row_is_data(table, roles.get("series", roles.get("subject")), layout)
    return plan


def _find_roles(table: Table, layout: Layout, values: list[int], pupil: bool) -> dict[str, int]:
    """The roles that the caller gives to columns, and then those that their heads suggest."""
    roles = heads.stated_roles(table.heads, layout)
    taken = {*roles.values(), *values}
    candidates = []
    for column, head in enumerate(table.heads):
        if (role := heads.role_of(head)) and column not in taken and table.sample(column):
            # A pupil's clock is a column of seconds sooner than one of dates.
            dated = pupil and times.holds_dates(table, column)
            candidates.append((dated, heads.ROLE_NAMES[role].index(heads.bare(head)), column, role))
    for *_, column, role in sorted(candidates):
        if pupil or role not in ("onset", "valid"):
            roles.setdefault(role, column)
    return roles


def _shape(
    table: Table, layout: Layout, roles: dict[str, int], timed: list[int], pupil: bool
) -> Shape:
    """`wide` or `long`; a long table may yet turn out to hold a series a column."""
    named = any(role in roles for role in heads.TEXT_ROLES)
    if layout.time_column or len(table.columns) == 1:
        return "long"
    if layout.header is False:
        if len(table) > max(len(table.columns), 4) and times.clock_column(table) is not None:
            raise _ambiguous("has no header, and its first numbers may be times")
        return "wide"
    # Heads such as 1, 2, 3 or t1, t2, t3 may as well number curves or variables.
    numbered = all(table.heads[column].isalnum() for column in timed)
    if "time" in roles:
        # Under the head 'time' stand either times, or the names of rows whose times run across.
        down = table.holds_numbers(roles["time"]) or times.holds_dates(table, roles["time"])
        one_each = "series" in roles and table.columns[roles["series"]].n_unique() == len(table)
        return "wide" if len(timed) > 2 and (one_each or not down or not numbered) else "long"
    if len(timed) > 1:
        return "long" if numbered and 0 not in timed and times.starts_with_clock(table) else "wide"
    if pupil and len(table.columns) > _FEW_COLUMNS and _pupil_clock(table) is None:
        if named or not table.holds_numbers(0):
            return "wide"
        raise _ambiguous("has no times, so its curves may be its rows or its columns")
    return "long"


def _ambiguous(why: str) -> Refusal:
    return Refusal(
        "ambiguous_layout",
        f"The table {why}. Set `layout` to `wide` (a series a row) or `columns` (a series a "
        "column), or name the times in `time_column`.",
    )


def _plan_wide(table: Table, layout: Layout, plan: Plan, timed: list[int]) -> None:
    if layout.time_column:
        raise Refusal(
            "conflicting_fields",
            "A wide table has its times in the header. Leave out `time_column` or `layout`.",
        )
    roles = plan.roles
    roles.pop("valid", None)
    if "trial" in roles:
        roles.setdefault("series", roles.pop("trial"))
    corner = roles.pop("time", None)
    if corner is not None and times.holds_dates(table, corner):
        roles.setdefault("recorded_at", corner)
    if not plan.values:
        plan.values = timed if len(timed) > 1 else _block_of_numbers(table, layout, plan)
    for column in _spare(table, plan)[:1]:
        if column == 0 or not table.holds_numbers(column):
            roles.setdefault("series", column)


def _block_of_numbers(table: Table, layout: Layout, plan: Plan) -> list[int]:
    """From the first column of numbers on. An empty one is a gap, not a shift in time."""
    spare = [column for column in _spare(table, plan) if not _is_index(table, column, layout)]
    for end in (0, -1):
        while spare and table.sample(spare[end]) and not table.holds_numbers(spare[end]):
            spare.pop(end)
    return spare


def _plan_long(table: Table, layout: Layout, plan: Plan) -> None:
    roles = plan.roles
    if "time" not in roles:
        _find_times(table, plan)
    if "time" in roles:
        plan.calendar = times.calendar_columns(table, roles["time"], _spare(table, plan))
    spare = [column for column in _spare(table, plan) if not _is_index(table, column, layout)]
    numeric = [column for column in spare if table.holds_numbers(column)]
    plan.values = plan.values or (_pupil_sizes(table, numeric) if plan.pupil else numeric)
    if any(role in roles for role in heads.TEXT_ROLES):
        return
    words = [c for c in _spare(table, plan) if table.sample(c) and not table.holds_numbers(c)]
    if words and _names_series(table, plan, words[0], layout):
        roles["series"] = words[0]
        table.notes.append(f"The column {quoted(table.name(words[0]))} names the series.")
    elif plan.pupil and len(plan.values) > 1 and not layout.layout:
        if words and "time" not in roles:
            raise _ambiguous("has no head that names its times or its series")
        plan.shape = "columns"


def _find_times(table: Table, plan: Plan) -> None:
    """Take a column for the times by what it holds, where no head says so."""
    spare = _spare(table, plan)
    found = [column for column in spare[:3] if times.holds_dates(table, column)]
    if len(spare) + len(plan.values) > 1:
        if plan.pupil:
            found += [column for column in spare[:3] if column == _pupil_clock(table)]
        elif any(table.heads) and not table.heads[0] and times.clock_column(table) == 0:
            found += [column for column in spare[:1] if column == 0]
    if found:
        plan.roles["time"] = found[0]
        table.notes.append(f"The times were taken from {quoted(table.name(found[0]))}.")


def _pupil_clock(table: Table) -> int | None:
    """A column that rises like a clock, and does not merely count the rows."""
    column = times.clock_column(table)
    if column is None or times.counts_samples(table.numbers([column])[:, 0]):
        return None
    return column


def _pupil_sizes(table: Table, numeric: list[int]) -> list[int]:
    """Without what a tracker writes beside the pupil's size."""
    keys = {column: heads.key(table.heads[column]) for column in numeric}
    sizes = [
        c for c, key in keys.items() if not (_NOT_PUPIL_SIZE.search(key) or heads.role_of(key))
    ]
    if any(keys[column][-1:].isdigit() for column in sizes):
        return sizes  # numbered curves
    return [column for column in sizes if _PUPIL_SIZE.search(keys[column])] or sizes or numeric


def _names_series(table: Table, plan: Plan, column: int, layout: Layout) -> bool:
    """Whether a column of words tells series apart: countries over years, or observations."""
    if "time" in plan.roles:
        clock = {str(c): table.columns[c] for c in [plan.roles["time"], *plan.calendar]}
        repeats = len(table) - pl.DataFrame(clock).n_unique()
        return 4 * repeats > len(table)
    distinct = table.columns[column].n_unique() == len(table)
    return distinct and len(plan.values) > 1 and not plan.pupil and not layout.layout


def _spare(table: Table, plan: Plan) -> list[int]:
    """The columns that have no use yet, less the empty ones that no head calls for."""
    used = {*plan.roles.values(), *plan.values, *plan.calendar}
    end = len(table.heads)
    while end and not table.heads[end - 1] and not table.sample(end - 1):
        end -= 1
    headless = not any(table.heads)
    return [
        column
        for column, head in enumerate(table.heads[:end])
        if column not in used and (head or headless or table.sample(column))
    ]


def _is_index(table: Table, column: int, layout: Layout) -> bool:
    """The row names that pandas and R write first, under no head."""
    return column == 0 and layout.header is not False and table.heads[0] in ("", "Unnamed: 0")
