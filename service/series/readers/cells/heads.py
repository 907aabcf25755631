"""What a column's head says about the column, in any letter case and a few languages."""

import re
import unicodedata
from collections.abc import Sequence

from service.errors import Refusal
from service.series.readers.layout import Layout
from service.series.readers.wording import listed, quoted

# Within a role, an earlier name wins over a later one.
_NAMES = {
    "series": "series_id series series_name curve_id curve recording_id recording record_id "
    "test_id sample_id id name серия кривая",
    "trial": "trial trial_id trial_number repeat repetition",
    "subject": "subject subject_id subj participant participant_id patient patient_id person "
    "person_id employee employee_id proband sujet sujeto испытуемый пациент субъект",
    "label": "label class group condition klasse gruppe classe groupe метка класс группа",
    "eye": "eye auge глаз",
    "recorded_at": "recorded_at",
    "time": "time times seconds milliseconds timestamp time_stamp datetime date_time date year "
    "month quarter zeit datum jahr temps année tiempo fecha año время дата год "
    "t sec ms week day period frame step",
    "onset": "onset flash flash_time flash_onset stimulus_onset",
    "valid": "valid is_valid",
}
ROLE_NAMES = {role: names.split() for role, names in _NAMES.items()}
TEXT_ROLES = ("series", "trial", "subject", "label", "eye", "recorded_at")

_ROLE_OF = {name: role for role, names in ROLE_NAMES.items() for name in names}
_UNIT = re.compile(r"_(?:in_)?(?:s|secs?|seconds|с|сек|(ms|msec|millis|milliseconds|мс))$")


def key(head: str) -> str:
    """'Series ID', 'series-id' and 'SeriesId' are all 'series_id'."""
    spaced = re.sub(r"(?<=[a-z])(?=I[Dd]$)", "_", unicodedata.normalize("NFKC", head))
    return re.sub(r"[\W_]+", "_", spaced.casefold()).strip("_")


def bare(head: str) -> str:
    """The key without a unit of time: 'Time (ms)' is 'time'."""
    return _UNIT.sub("", key(head))


def role_of(head: str) -> str | None:
    # The heads of a wide table are many, and end in a digit.
    return None if head[-1:].isdigit() else _ROLE_OF.get(bare(head))


def unit_of(head: str) -> str | None:
    unit = _UNIT.search("_" + key(head))
    return None if unit is None else "ms" if unit[1] else "s"


def find(heads: Sequence[str], name: str, field: str) -> int:
    """The column that a layout field names: by its head, or else by its place from 1."""
    for same in (str.strip, key):
        wanted = same(name)
        found = [column for column, head in enumerate(heads) if wanted and same(head) == wanted]
        if len(found) == 1:
            return found[0]
        if found:
            raise Refusal(
                "duplicate_column",
                f"Several columns are called {quoted(name)}. Give `{field}` a place, from 1.",
            )
    if name.isdecimal() and 1 <= int(name) <= len(heads):
        return int(name) - 1
    raise Refusal(
        "unknown_column",
        f"`{field}` names {quoted(name)}, but the columns are {listed(heads)}. "
        "Give one of these, or a column's place counted from 1.",
    )


def stated_roles(heads: Sequence[str], layout: Layout) -> dict[str, int]:
    fields = {role: f"{role}_column" for role in ("series", "subject", "label", "time")}
    return {
        role: find(heads, name, field)
        for role, field in fields.items()
        if (name := getattr(layout, field))
    }


def text_columns(heads: Sequence[str], layout: Layout) -> set[int]:
    """The columns that hold names, in which 001 and 1.10 are not numbers."""
    stated = {column for role, column in stated_roles(heads, layout).items() if role != "time"}
    return stated | {column for column, head in enumerate(heads) if role_of(head) in TEXT_ROLES}
