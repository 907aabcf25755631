"""Watch a model in use: its stations' drift, and its realised rates."""

from typing import Annotated

import typer

from factorscreen_api.cli.command import ModelName, Session, Time, Version, command
from factorscreen_api.cli.output import Fields, facts, percent, say, table, warnings

PANEL = "Models"
DRIFTED = 5
PROMISE_EXIT_CODES = {"broken": 6, "at_risk": 7}  # most severe first

_GROUPS = {"weeks": "week", "stations": "station", "histories": "history"}
_RATES = ("retake", "non_member", "cleared", "confirmed", "open", "false_alarm", "promised")

commands = typer.Typer()


@command(commands, panel=PANEL)
def drift(
    session: Session, model: ModelName, station: str | None = None, version: Version = None
) -> None:
    """Say whether each station's recent curves have moved. Exits 5 if any has."""
    report = session.client.drift(model, station=station, version=version)
    columns = (
        "station",
        "status",
        "statistic",
        "limit",
        "factor",
        "direction",
        "offset",
        "screenings",
    )
    session.show(report, lambda _: table(report["stations"], *columns))
    if any(one["drifted"] for one in report["stations"]):
        raise typer.Exit(DRIFTED)


@command(commands, panel=PANEL)
def acknowledge(
    session: Session,
    model: ModelName,
    station: Annotated[
        str | None, typer.Argument(help="By default, the keys that name none.")
    ] = None,
) -> None:
    """Judge a drifted station afresh from now, as after a repair."""
    drift = session.client.acknowledge_drift(model, station)
    session.show(drift, lambda _: facts(drift, "station", "status", "acknowledged_at"))


@command(commands, panel=PANEL)
def performance(
    session: Session,
    model: ModelName,
    since: Time = None,
    until: Time = None,
    station: str | None = None,
    version: Annotated[int | None, typer.Option(min=1, help="All by default.")] = None,
) -> None:
    """Print the realised rates beside the promised one; by default, those of the last year.

    Exits 6 if the promise is broken, overall or in any group, else 7 if open cases put it at risk.
    """
    filters = {"since": since, "until": until, "station": station, "version": version}
    report = session.client.performance(model, **filters)
    session.show(report, _view_performance)
    statuses = {report["overall"]["status"], *(r["status"] for g in _GROUPS for r in report[g])}
    for status, code in PROMISE_EXIT_CODES.items():
        if status in statuses:
            raise typer.Exit(code)


def _view_performance(report: Fields) -> None:
    for group, name in _GROUPS.items():
        if rows := [_in_percent(row) for row in report[group]]:
            table(rows, name, "visits", "people", "retake", "false_alarm", "status")
            say()
    overall = _in_percent(report["overall"])
    facts(overall, "visits", "people", *_RATES, "missed", "status")
    say(overall["message"])
    warnings(report["warnings"])


def _in_percent(rates: Fields) -> Fields:
    return {**rates, **{name: percent(rates[name]) for name in _RATES}}
