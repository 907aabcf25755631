"""Upload files, and look after datasets."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from factorscreen_api.cli.command import (
    Client,
    DatasetName,
    InputFile,
    Limit,
    Yes,
    command,
    confirm,
)
from factorscreen_api.cli.json_files import read_json, request_in
from factorscreen_api.cli.options import Settings, as_form
from factorscreen_api.cli.output import Failure, Fields, facts, say
from factorscreen_api.cli.remote import Refused, route

Signal = Annotated[
    str | None,
    typer.Option(help="pupil_mm, pupil_percent, pupil_arbitrary or generic."),
]
Protocol = Annotated[str | None, typer.Option(help="Text that names the device and stimulus.")]
Subject = Annotated[str | None, typer.Option(help="Whose curves these all are.")]

commands = typer.Typer()
group = typer.Typer(help="List, show and delete datasets.", no_args_is_help=True)


@command(commands, panel="Data")
def upload(
    client: Client,
    file: InputFile,
    signal: Signal = None,
    name: Annotated[str | None, typer.Option(help="The file's name by default.")] = None,
    protocol: Protocol = None,
    subject: Subject = None,
    settings: Settings = None,
) -> None:
    """Store FILE as a dataset, and say what was read."""
    flags = {"signal": signal, "name": name, "protocol": protocol, "subject": subject}
    fields = as_form(flags, settings)
    if _is_json(file) and "name" not in fields:
        fields["name"] = read_json(file).get("name") or file.name
    client.show(post_file(client, route("datasets"), file, fields), _view)


@command(group, "list")
def list_datasets(client: Client, limit: Limit = 50) -> None:
    """List datasets, newest first."""
    datasets = client.items(route("datasets"), limit)
    client.show_table(datasets, "id", "created_at", "name", "signal", "series_count")


@command(group)
def show(client: Client, dataset: DatasetName) -> None:
    """Say what a dataset holds."""
    client.show(find_dataset(client, dataset), _view)


@command(group)
def delete(client: Client, dataset: DatasetName, yes: Yes = False) -> None:
    """Delete a dataset. The models and results made from it stay."""
    found = find_dataset(client, dataset)
    confirm(f"Delete {found['name']!r} with its {found['series_count']} series?", yes)
    client.call("DELETE", route("datasets", found["id"]))
    client.show({"deleted": found["id"]}, "The dataset is deleted.")


def find_dataset(client: Client, id_or_name: str) -> Fields:
    if id_or_name.isalnum():
        try:
            return client.get(route("datasets", id_or_name))
        except Refused as refusal:
            if refusal.status != 404:
                raise
    found = [one for one in client.items(route("datasets")) if one["name"] == id_or_name]
    if not found:
        raise Failure(f"No dataset has the id or name {id_or_name!r}. Upload it first.")
    if len(found) > 1:
        ids = ", ".join(one["id"] for one in found)
        raise Failure(f"{len(found)} datasets have that name. Give its id (newest first): {ids}")
    return found[0]


def post_file(client: Client, path: str, file: Path, fields: Fields, **request: Any) -> Any:
    """A `.json` file is the body of a request to `path`; any other goes to its upload route."""
    if _is_json(file):
        return client.call("POST", path, content=json.dumps(request_in(file, fields)), **request)
    files = {"file": (file.name, file.read_bytes())}
    return client.call("POST", f"{path}/upload", files=files, data=fields, **request)


def _is_json(file: Path) -> bool:
    return file.suffix.lower() == ".json"


def view_source(source: Fields | None) -> None:
    if source:
        say(" ".join([f"Read as {source['format']}, {source['layout']}.", *source["notes"]]))


def _view(dataset: Fields) -> None:
    first = ("id", "name", "signal", "protocol")
    facts(dataset, *first, *(n for n in dataset if n not in (*first, "created_at", "source")))
    view_source(dataset["source"])
