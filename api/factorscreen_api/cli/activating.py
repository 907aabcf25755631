"""Replay the records through a version, and activate it."""

from typing import Annotated

import typer

from factorscreen.client import Unreachable
from factorscreen.errors import Refusal
from factorscreen_api.cli.command import ModelName, Session, Time, command, explained
from factorscreen_api.cli.output import Fields, facts, note, say, table

PANEL = "Models"
CHANGES_SHOWN = 20

commands = typer.Typer()


@command(commands, panel=PANEL)
def replay(
    session: Session,
    model: ModelName,
    version: int,
    records: Annotated[
        int | None, typer.Option(help="How many of the latest to replay; 1,000 by default.")
    ] = None,
    since: Time = None,
    until: Time = None,
) -> None:
    """Say which of the latest decisions a version would change. Nothing is recorded."""
    found = session.client.replay(model, version, records=records, since=since, until=until)
    session.show(found, _view_replay)


@command(commands, panel=PANEL)
def activate(
    session: Session,
    model: ModelName,
    version: int,
    replay: Annotated[bool, typer.Option(help="Say what it changes in the latest records.")] = True,
) -> None:
    """Choose the version that answers screenings. An earlier one is a rollback."""
    found, trouble = None, None
    try:
        found = session.client.replay(model, version) if replay else None
    except (Refusal, Unreachable) as refusal:  # which must not stand in the way of a rollback
        trouble = explained(refusal)
    if trouble:
        note(f"The records could not be replayed: {trouble}")
    if found and not session.as_json:
        _summarise(found)
    answer = session.client.activate(model, version)
    session.show(
        answer | {"replay": found}, f"Version {version} of {model} now answers screenings."
    )


def _view_replay(found: Fields) -> None:
    if changes := found["changes"][:CHANGES_SHOWN]:
        table(changes, "id", "recorded_at", "subject", "outcome", "was", "would_be", "reasons")
        if found["changed"] > len(changes):
            say(f"These are the latest {len(changes)}. --json gives up to 500.")
        say()
        facts(found, "was", "would_be")
    _summarise(found)


def _summarise(found: Fields) -> None:
    for warning in found["warnings"]:
        say(f"Warning: {warning}")
    if not found["visits"]:
        say("There are no records to replay.")
        return
    say("Version {version} would change {changed} of the {visits} visits replayed.".format(**found))
    if count := found["new_retakes"]:
        reasons = ", ".join(found["retake_reasons"])
        say(f"Warning: visits that it could not judge: {count} ({reasons}).")
    if count := found["confirmed_missed"]:
        say(f"Warning: confirmed cases that it would pass: {count}.")
