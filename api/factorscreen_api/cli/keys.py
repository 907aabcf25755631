"""Manage keys."""

from typing import Annotated

import typer

from factorscreen_api.cli.command import Client, Limit, command
from factorscreen_api.cli.output import note
from factorscreen_api.cli.remote import given, route

group = typer.Typer(help="Create, list and revoke keys.", no_args_is_help=True)


@command(group)
def create(
    client: Client,
    name: str,
    role: Annotated[str, typer.Option(help="station, analyst or admin.")],
    station: Annotated[
        str | None, typer.Option(help="The name on its records; a station's defaults to NAME.")
    ] = None,
) -> None:
    """Make a key, and print its secret this once."""
    body = given({"name": name, "role": role, "station": station})
    key = client.call("POST", route("keys"), json=body)
    note(f"The key's id is {key['id']}. Keep the secret: it is not shown again.")
    client.show(key, key["key"])


@command(group, "list")
def list_keys(client: Client, limit: Limit = 0) -> None:
    """List keys, without their secrets."""
    keys = client.items(route("keys"), limit)
    client.show_table(keys, "id", "name", "role", "station", "created_at", "revoked_at")


@command(group)
def revoke(client: Client, id: str) -> None:
    """Stop a key from working, within a second."""
    client.call("DELETE", route("keys", id))
    client.show({"revoked": id}, "The key is revoked.")
