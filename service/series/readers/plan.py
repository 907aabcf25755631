"""Which way a table lies, and what each of its columns is for."""

import re
from dataclasses import dataclass, field

import numpy as np

from service.errors import Refusal
from service.series.readers import heads, times
from service.series.readers.dates import is_date
from service.series.readers.layout import Layout, Shape
from service.series.readers.numbers import is_number
from service.series.readers.table import Table
from service.series.readers.wording import listed, quoted

_PUPIL_HEAD = re.compile(r"value|pupil|diam|size|зрач|диаметр")
_GAZE_HEAD = re.compile(r"confidence|quality|blink|gaze|luminance|stimulus|(^|_)[xy]$")
_TOTAL = re.compile(r"(grand )?totals?|sum|summe|gesamt|average|mean|итого|всего", re.IGNORECASE)


@dataclass
class Plan:
    shape: Shape
    pupil: bool
    roles: dict[str, int]
    """The column of each role in `heads.ROLE_NAMES` that the table has."""
    values: list[int] = field(default_factory=list)
    calendar: list[int] = field(default_factory=list)
    """The months, quarters or days that go with a time column of years."""


def make_plan(table: Table, layout: Layout, pupil: bool) -> Plan:
    _check_cells_have_heads(table, layout)
    chosen = [heads.find(table.heads, name, "value_columns") for name in layout.value_columns or []]
    roles = _roles(table, layout, chosen, pupil)
    timed = [c for c in times.time_heads(table.heads) if c not in roles.values()]
    if layout.header is None and table.format != "parquet":
        _check_first_row_is_header(table, roles, timed, layout)
    plan = Plan(layout.layout or _shape(table, layout, roles, timed, pupil), pupil, roles)
    if plan.shape == "wide":
        _plan_wide(table, layout, plan, chosen or (timed if len(timed) > 1 else []))
    else:
        _plan_long(table, layout, plan, chosen)
    plan.values = list(dict.fromkeys(plan.values))
    if not plan.values:
        cells = [cells[0] for cells in table.columns[:20]]
        raise Refusal(
            "no_data",
            f"No column of values was found among {listed(table.heads)}; {table.line(0)} holds "
            f"{listed(cells)}. Set `value_columns`, `delimiter` or `skip_rows`.",
        )
    if unused := [table.name(column) for column in _spare(table, plan)]:
        table.notes.append(f"These columns were not used: {listed(unused)}.")
    if "series" in roles and not layout.series_column:
        _check_no_totals(table, roles["series"])
    return plan


def _roles(table: Table, layout: Layout, values: list[int], pupil: bool) -> dict[str, int]:
    roles = heads.stated_roles(table.heads, layout)
    taken = {*roles.values(), *values}
    named = [
        (heads.ROLE_NAMES[role].index(heads.bare(head)), column, role)
        for column, head in enumerate(table.heads)
        if (role := heads.role_of(head)) and column not in taken and table.sample(column)
    ]
    for _, column, role in sorted(named):
        if pupil or role not in ("onset", "valid"):
            roles.setdefault(role, column)
    return roles


def _shape(
    table: Table, layout: Layout, roles: dict[str, int], timed: list[int], pupil: bool
) -> Shape:
    """`wide` or `long`; a long table may yet turn out to hold a series a column."""
    if layout.time_column or len(table.columns) == 1:
        return "long"
    if layout.header is False:
        if len(table) > max(len(table.columns), 4) and _first_clock(table) is not None:
            raise _ambiguous("has no header, and one of its first columns may hold times")
        return "wide"
    if "time" in roles:
        # Under the head 'time' stand either times, or the names of rows whose times run across.
        down = table.holds_numbers(roles["time"]) or times.holds_dates(table, roles["time"])
        numbered = all(table.heads[column].isdecimal() for column in timed)
        named = any(role in roles for role in heads.TEXT_ROLES)
        return "wide" if len(timed) > 2 and (named or not down or not numbered) else "long"
    if len(timed) > 1:
        return "wide"
    if pupil and len(table.columns) > 10 and _first_clock(table) is None:
        names = [roles[role] for role in heads.TEXT_ROLES if role in roles]
        if names or not table.holds_numbers(0):
            return "wide"
        raise _ambiguous("has no times, so its curves may be its rows or its columns")
    return "long"


def _ambiguous(why: str) -> Refusal:
    return Refusal(
        "ambiguous_layout",
        f"The table {why}. Set `layout` to `wide` (a series a row) or `columns` (a series a "
        "column), or name the times in `time_column`.",
    )


def _plan_wide(table: Table, layout: Layout, plan: Plan, values: list[int]) -> None:
    if layout.time_column:
        raise Refusal(
            "conflicting_fields",
            "A wide table has its times in the header. Leave out `time_column` or `layout`.",
        )
    plan.roles.pop("valid", None)
    time = plan.roles.pop("time", None)
    if time is not None and times.holds_dates(table, time):
        plan.roles.setdefault("recorded_at", time)
    spare = _spare(table, plan)
    if not values:
        numeric = [c for c in spare if table.holds_numbers(c) and not _is_index(table, c, layout)]
        # An empty column between two of numbers is a gap in every series, not a shift in time.
        between = range(numeric[0], numeric[-1] + 1) if numeric else range(0)
        values = [column for column in spare if column in between]
    plan.values = values
    if "series" not in plan.roles:
        for column in _spare(table, plan)[:1]:
            if column == 0 or not table.holds_numbers(column):
                plan.roles["series"] = column


def _plan_long(table: Table, layout: Layout, plan: Plan, values: list[int]) -> None:
    roles, plan.values = plan.roles, values
    if "time" not in roles:
        _find_times(table, layout, plan)
    if "time" in roles and heads.bare(table.heads[roles["time"]]) == "year":
        parts = {heads.bare(table.heads[column]): column for column in _spare(table, plan)}
        if "month" in parts or "quarter" in parts:
            plan.calendar = [parts[name] for name in times.CALENDAR_PARTS if name in parts]
    spare = [column for column in _spare(table, plan) if not _is_index(table, column, layout)]
    numeric = [column for column in spare if table.holds_numbers(column)]
    plan.values = values or (_pupil_columns(table, numeric) if plan.pupil else numeric)
    words = [column for column in spare if column not in numeric and table.sample(column)]
    named = any(role in roles for role in heads.TEXT_ROLES)
    if not named and not layout.layout and plan.pupil and len(plan.values) > 1:
        plan.shape = "columns"
    if plan.shape == "columns":
        plan.roles = {role: roles[role] for role in roles.keys() - {"series", "trial"}}
    elif not named and words and _names_series(table, plan, words[0], layout):
        roles["series"] = words[0]
        table.notes.append(f"The column {quoted(table.name(words[0]))} names the series.")


def _find_times(table: Table, layout: Layout, plan: Plan) -> None:
    """Take a column for the times by what it holds, where no head says so."""
    spare = _spare(table, plan)
    found = [column for column in spare[:3] if times.holds_dates(table, column)]
    clock = _first_clock(table)
    if clock in spare and clock is not None and len(spare) + len(plan.values) > 1:
        if counts := times.counts_samples(table.numbers([clock])[:, 0]) and plan.pupil:
            plan.calendar = []
        if not counts and (plan.pupil or not table.heads[clock]):
            found.append(clock)
    if found:
        plan.roles["time"] = found[0]
        table.notes.append(f"The times were taken from {quoted(table.name(found[0]))}.")


def _first_clock(table: Table) -> int | None:
    """The first column of numbers, if they begin by rising evenly."""
    for column in range(min(len(table.columns), 3)):
        if table.holds_numbers(column):
            return column if times.is_even(table.numbers([column])[:12, 0]) else None
    return None


def _pupil_columns(table: Table, numeric: list[int]) -> list[int]:
    """Without what a tracker writes beside the pupil's size."""
    keys = {column: heads.key(table.heads[column]) for column in numeric}
    sizes = [
        column
        for column, key in keys.items()
        if not _GAZE_HEAD.search(key) and not heads.role_of(key) and key not in ("sample", "index")
    ]
    return [column for column in sizes if _PUPIL_HEAD.search(keys[column])] or sizes or numeric


def _names_series(table: Table, plan: Plan, column: int, layout: Layout) -> bool:
    """Whether a column of words tells series apart: countries over years, or observations."""
    if "time" in plan.roles:
        clock = zip(
            *(table.columns[c][:100_000] for c in [plan.roles["time"], *plan.calendar]), strict=True
        )
        return len(set(clock)) < min(len(table), 100_000)
    distinct = table.columns[column].n_unique() == len(table)
    return distinct and len(plan.values) > 1 and not layout.layout


def _spare(table: Table, plan: Plan) -> list[int]:
    """The columns that have no use yet, less those with neither a head nor a cell."""
    used = {*plan.roles.values(), *plan.values, *plan.calendar}
    headless = not any(table.heads)
    return [
        column
        for column, head in enumerate(table.heads)
        if column not in used and (head or headless or table.sample(column))
    ]


def _is_index(table: Table, column: int, layout: Layout) -> bool:
    """The row numbers that pandas and R write first, under no head."""
    return column == 0 and layout.header is not False and table.heads[0] in ("", "Unnamed: 0")


def _check_cells_have_heads(table: Table, layout: Layout) -> None:
    if layout.header is False or layout.value_columns:
        return
    first = next((column for column, head in enumerate(table.heads) if head), 0)
    for column in range(first, len(table.heads)):
        if not table.heads[column] and table.sample(column):
            problem = (
                "has no head above it. Give the column a head, quote cells that hold the "
                "delimiter (such as decimal commas), or set `header`, `skip_rows` or `delimiter`."
            )
            row = table.texts(column).is_not_null().arg_true()[0]
            raise table.refusal("extra_cells", row, column, problem)


def _check_first_row_is_header(
    table: Table, roles: dict[str, int], timed: list[int], layout: Layout
) -> None:
    """Refuse a first row that may as well be data: taking it for heads would lose it."""
    figures = [head for head in table.heads if is_number(head) or is_date(head)]
    known = any(map(heads.role_of, table.heads))
    if not figures or known or (layout.time_column and not layout.time_column.isdecimal()):
        return
    names = [
        c
        for c, head in enumerate(table.heads)
        if head and head not in set(figures[:0]) and not (is_number(head) or is_date(head))
    ]
    if any(table.holds_numbers(column) for column in names) and len(timed) < 2:
        return
    if len(timed) > 1 and all(is_date(table.heads[column]) for column in timed):
        return
    if len(timed) > 1 and not any(is_date(table.heads[column]) for column in timed):
        clock = times.head_times(table, timed, Layout())
        rising = bool((clock[1:] > clock[:-1]).all())
        years = rising and np.isin(clock, np.arange(1800, 2200)).all()
        if not table.heads[0] and rising:
            return
        if (names and (years or times.is_even(clock))) or (len(timed) > 7 and times.is_even(clock)):
            table.notes.append(
                "The first row was read as times. If it is data, set `header=false`."
            )
            return
    raise Refusal(
        "ambiguous_header",
        f"The first row of the table ({listed(table.heads)}) may be data or heads. Set "
        "`header=false` if it is data, or `header=true` if it holds times or names.",
    )


def _check_no_totals(table: Table, column: int) -> None:
    last = table.columns[column][-1]
    if len(table) > 2 and _TOTAL.fullmatch(str(last).strip(" :")):
        problem = "looks like a row of totals. Remove it, or set `series_column` to keep it."
        raise table.refusal("totals_row", len(table) - 1, column, problem)
