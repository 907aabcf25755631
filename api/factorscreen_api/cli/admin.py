"""Manage keys, erase a person, and read the audit trail."""

from typing import Annotated

import typer

from factorscreen_api.cli.command import Limit, Session, Time, Yes, command, confirm, first
from factorscreen_api.cli.output import Fields, facts, note, say

commands = typer.Typer()
keys = typer.Typer(help="Create, list and revoke keys.", no_args_is_help=True)


@command(keys)
def create(
    session: Session,
    name: str,
    role: Annotated[str, typer.Option(help="station, supervisor, analyst or admin.")],
    station: Annotated[
        str | None, typer.Option(help="The name on its records; a station's defaults to NAME.")
    ] = None,
) -> None:
    """Make a key, and print its secret this once."""
    key = session.client.create_key(name, role, station=station)
    note(f"The key's id is {key['id']}. Keep the secret: it is not shown again.")
    session.show(key, key["key"])


@command(keys, "list")
def list_keys(session: Session, limit: Limit = 0) -> None:
    """List keys, without their secrets."""
    found = first(limit, session.client.keys)
    session.show_table(found, "id", "name", "role", "station", "created_at", "revoked_at")


@command(keys)
def revoke(session: Session, id: str) -> None:
    """Stop a key from working, within a second."""
    session.client.revoke_key(id)
    session.show({"revoked": id}, "The key is revoked.")


@command(commands, panel="Administration")
def erase(session: Session, subject: str, yes: Yes = False) -> None:
    """Erase a person's curves, baselines and records for good."""
    confirm(f"Erase everything stored about {subject!r}? It cannot be undone.", yes)
    session.show(session.client.erase(subject), _view_erasure)


@command(commands, panel="Administration")
def audit(
    session: Session,
    action: Annotated[str | None, typer.Option(help="Such as model.activated.")] = None,
    key_id: str | None = None,
    target: Annotated[str | None, typer.Option(help="A model's name, or an id.")] = None,
    since: Time = None,
    until: Time = None,
    limit: Limit = 50,
) -> None:
    """List who changed, exported or erased what, newest first."""
    filters = {"action": action, "key_id": key_id, "target": target}
    entries = first(limit, session.client.audit, **filters, since=since, until=until)
    session.show_table(entries, "created_at", "action", "key_id", "key_name", "target", "details")


def _view_erasure(erasure: Fields) -> None:
    if not erasure["found"]:
        return say("Nobody of that name is stored, so nothing was erased. Check the spelling.")
    facts(erasure, "subject", "curves", "baseline_curves", "screenings", "result_ids")
    for model in erasure["models"]:
        say(f"Version {model['version']} of {model['name']} was fitted on this subject.")
