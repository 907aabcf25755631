"""Records as a CSV table. Each page is read by itself, so a slow client holds nothing open."""

from __future__ import annotations

import codecs
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, get_args

from sqlalchemy import Row, select

from factorscreen.analyses.downloads import without_formulas
from factorscreen.deferred import pl
from factorscreen.methods.class_model import DISTANCES, EFFECTS
from factorscreen.methods.class_model.traits import Sign
from factorscreen.resources.ids import TIME_DIGITS, first_id_at
from factorscreen.resources.keys import Caller
from factorscreen.resources.screenings import RecordSelection
from factorscreen.series.pupil.parameters import PARAMETERS
from factorscreen.server.screenings.records import selected
from factorscreen.server.store import audit, record_queries, rows
from factorscreen.server.store.database import Database
from factorscreen.server.store.tables import model_versions, screenings

PAGE = 2000
INCOMPLETE = b"INCOMPLETE: the export failed here and records are missing. Download it again.\r\n"

_TEXTS = (
    *("id", "visit_id", "model", "version_id", "station", "key_id", "subject", "series_id"),
    *("visit", "eye", "label", "decision", "outcome", "outcome_note", "outcome_key_id"),
)


def _stored() -> dict[str, Any]:
    others = {"recorded": pl.Int64, "outcome_at": pl.Datetime("us", "UTC"), "answer": pl.Binary}
    return dict.fromkeys(_TEXTS, pl.String) | others


class ExportInterrupted(Exception):
    """Not a `Refusal`, since it is too late to answer with one."""


def to_csv(database: Database, caller: Caller, selection: RecordSelection) -> Iterator[bytes]:
    """Newest first, of the records received by now. It is audited before it returns."""
    known = screenings.c.id < first_id_at(datetime.now(UTC))
    query = select(model_versions.c.id, model_versions.c.version, model_versions.c.options)
    versions = database.all(query.where(*rows.matching(model_versions, name=selection.model)))
    numbers = {row["id"]: row["version"] for row in versions}
    labels = {label for row in versions for label in row["options"].get("alternatives", ())}
    statistics = [*DISTANCES, *(f"sign:{sign}" for sign in get_args(Sign))]
    statistics += [f"ratio:{label}" for label in sorted(labels)]

    def read(last: Row[Any] | None) -> Sequence[Row[Any]]:
        conditions = selected(caller, selection, last._asdict() if last else None)
        if conditions is None:
            return []
        query = select(*(screenings.c[name] for name in _stored())).where(*conditions, known)
        with database.read() as connection:
            newest = record_queries.newest_first(query, selection.clock)
            return connection.execute(newest.limit(PAGE)).all()

    def write(page: Sequence[Row[Any]], header: bool = False) -> bytes:
        table = without_formulas(_table(page, numbers, statistics))
        return table.write_csv(
            include_header=header, line_terminator="\r\n", datetime_format="%Y-%m-%dT%H:%M:%S%.6fZ"
        ).encode()

    def pieces(page: Sequence[Row[Any]]) -> Iterator[bytes]:
        try:
            # Without the mark, Excel reads UTF-8 in the local code page.
            yield codecs.BOM_UTF8 + write(page, header=True)
            while len(page) == PAGE and (page := read(page[-1])):
                yield write(page)
        except Exception as error:
            yield INCOMPLETE  # for whoever keeps the file in spite of the broken transfer
            raise ExportInterrupted from error

    first = read(None)
    _audit(database, selection, matched=bool(first))
    return pieces(first)


def _audit(database: Database, selection: RecordSelection, matched: bool) -> None:
    # A text that matched no record could be anything, such as a name in the wrong field.
    hidden = {"subject"} if matched else {"subject", "model", "station", "reason"}
    filters = selection.model_dump(mode="json", exclude_none=True, exclude=hidden)
    model, one_subject = filters.pop("model", None), selection.subject is not None
    with database.write() as connection:
        audit.note(connection, "records.exported", model, **filters, one_subject=one_subject)


def _table(
    page: Sequence[Row[Any]], numbers: dict[str, int], statistics: list[str]
) -> pl.DataFrame:
    def floats(names: Sequence[str]) -> pl.Struct:
        return pl.Struct(dict.fromkeys(names, pl.Float64))

    answer = pl.Struct(
        {
            **dict.fromkeys(("message", "baseline_id", "open_case"), pl.String),
            **dict.fromkeys(("score", "p_value", "filled_share"), pl.Float64),
            **dict.fromkeys(("change", "station_offset"), floats(EFFECTS)),
            "reasons": pl.List(pl.String),
            "history": pl.Int64,
            "statistics": floats(statistics),
            "parameters": pl.Struct(dict.fromkeys(PARAMETERS, floats(["value"]))),
        }
    )
    stored = pl.DataFrame(dict(zip(_stored(), zip(*page, strict=True), strict=False)), _stored())
    decoded = stored.with_columns(pl.col("answer").cast(pl.String).str.json_decode(answer))
    moment, parameters = _stored()["outcome_at"], pl.col("parameters").struct
    received = pl.col("id").str.head(TIME_DIGITS).str.to_integer(base=16)
    version = pl.col("version_id").replace_strict(numbers, default=None, return_dtype=pl.Int64)
    return decoded.unnest("answer").select(
        "id",
        pl.coalesce("visit_id", "id"),
        pl.col("recorded").cast(moment).alias("recorded_at"),
        received.cast(moment).alias("created_at"),
        "model",
        version.alias("version"),
        *("station", "key_id", "subject", "series_id", "visit", "eye", "label", "decision"),
        pl.col("reasons").list.join("|").replace("", None),
        *("message", "score", "p_value"),
        pl.col("statistics").struct.unnest(),
        pl.col("history").fill_null(0),
        *(pl.col("change").struct[effect].alias(f"change_{effect}") for effect in EFFECTS),
        pl.col("station_offset").struct["size"].alias("station_offset"),
        *(parameters[name].struct["value"].alias(name) for name in PARAMETERS),
        *("filled_share", "baseline_id", "open_case"),
        *("outcome", "outcome_note", "outcome_at", "outcome_key_id"),
    )
