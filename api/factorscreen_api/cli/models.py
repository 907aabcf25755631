"""Fit class models, and look after their versions."""

import json
from pathlib import Path
from typing import Annotated

import typer

from factorscreen_api.cli.command import (
    Client,
    DatasetName,
    Force,
    InputFile,
    Limit,
    ModelName,
    Version,
    Yes,
    command,
    confirm,
)
from factorscreen_api.cli.datasets import find_dataset
from factorscreen_api.cli.jobs import Wait, run_job
from factorscreen_api.cli.json_files import read_json
from factorscreen_api.cli.options import Settings, as_body
from factorscreen_api.cli.output import (
    Failure,
    Fields,
    facts,
    new_file,
    percent,
    say,
    table,
    warnings,
)
from factorscreen_api.cli.remote import route

PANEL = "Models"

commands = typer.Typer()
group = typer.Typer(help="List, show and delete models.", no_args_is_help=True)


@command(commands, panel=PANEL)
def fit(
    client: Client,
    model: ModelName,
    dataset: DatasetName,
    label: Annotated[
        list[str] | None, typer.Option(help="A label of the reference class. Repeat to pool.")
    ] = None,
    alternative: Annotated[
        list[str] | None, typer.Option(help="The label of a further class. Repeat for more.")
    ] = None,
    baseline_label: Annotated[
        str | None, typer.Option(help="Screen the change from each person's curves so labelled.")
    ] = None,
    false_alarm_rate: Annotated[
        float | None, typer.Option(help="The share of healthy people to reject, such as 0.01.")
    ] = None,
    factors: Annotated[int | None, typer.Option(help="Chosen from the data by default.")] = None,
    settings: Settings = None,
    wait: Wait = True,
) -> None:
    """Fit a new version of a model, and print its report."""
    flags = {
        "name": model,
        "dataset_id": find_dataset(client, dataset)["id"],
        "labels": label,
        "alternatives": alternative,
        "baseline_label": baseline_label,
        "false_alarm_rate": false_alarm_rate,
        "factors": factors,
    }
    url = run_job(client, route("models"), as_body(client, "fit", flags, settings), wait)
    _show_version(client, client.get(url))


@command(commands, panel=PANEL)
def activate(client: Client, model: ModelName, version: int) -> None:
    """Choose the version that answers screenings. An earlier one is a rollback."""
    answer = client.call("PUT", route("models", model, "active"), json={"version": version})
    client.show(answer, f"Version {version} of {model} now answers screenings.")


@command(commands, panel=PANEL)
def export(
    client: Client, model: ModelName, file: Path, version: Version = None, force: Force = False
) -> None:
    """Write a version to FILE, as JSON."""
    version = version or _active(client, model)
    with new_file(file, force) as target:
        client.download(route("models", model, "versions", version, "export"), target)
    written = {"name": model, "version": version, "file": str(file)}
    client.show(written, f"Wrote version {version} of {model} to {file}")


@command(commands, "import", PANEL)
def import_version(client: Client, model: ModelName, file: InputFile) -> None:
    """Add an exported FILE as the next version of a model."""
    if (exported := read_json(file)).get("format") != "factorscreen-model":
        raise Failure(f"{file} was not written by `factorscreen export`.")
    path = route("models", model, "versions")
    _show_version(client, client.call("POST", path, content=json.dumps(exported)))


@command(group, "list")
def list_models(client: Client, limit: Limit = 50) -> None:
    """List models, newest first."""
    models = client.items(route("models"), limit)
    client.show_table(models, "name", "active_version", "latest_version", "created_at")


@command(group)
def versions(client: Client, model: ModelName, limit: Limit = 50) -> None:
    """List a model's versions, newest first."""
    active = _active(client, model)
    found = client.items(route("models", model, "versions"), limit)
    rows = [{**one["options"], **one, "active": one["version"] == active} for one in found]
    options = ("rule", "false_alarm_rate", "labels", "alternatives", "baseline_label")
    client.show(found, lambda _: table(rows, "version", "active", "created_at", *options))


@command(group)
def show(client: Client, model: ModelName, version: Version = None) -> None:
    """Print a version's report."""
    path = route("models", model, "versions", version or _active(client, model))
    _show_version(client, client.get(path))


@command(group)
def delete(client: Client, model: ModelName, yes: Yes = False) -> None:
    """Delete a model with all its versions, unless screenings are recorded with it."""
    confirm(f"Delete every version of {model!r}?", yes)
    client.call("DELETE", route("models", model))
    client.show({"deleted": model}, "The model is deleted.")


def _active(client: Client, model: str) -> int:
    return client.get(route("models", model))["active_version"]


def _show_version(client: Client, version: Fields) -> None:
    client.show(version, lambda _: _view(version, _active(client, version["name"])))


def _view(version: Fields, active: int) -> None:
    report, number = version["report"], version["version"]
    shares = ("variance_explained", "false_alarm_rate", "published_rule_rejects")
    facts(
        {name: version[name] for name in ("name", "version", "signal", "protocol")}
        | {name: report[name] for name in ("curves", "subjects", "factors")}
        | {name: percent(report[name]) for name in shares}
        | {"limits": version["limits"], "excluded_curves": report["excluded_count"]}
        | {"suspect_curves": len(report["suspects"])}
    )
    if report["alternatives"]:
        say()
        rows = [
            one | {"sensitivity": percent(one["sensitivity"]), "auc": auc(one["roc"])}
            for one in report["alternatives"]
        ]
        table(rows, "label", "subjects", "sensitivity", "auc")
    warnings(report["warnings"])
    if number == active:
        say("This version answers screenings.")
    else:
        say(f"Version {active} answers screenings. `factorscreen activate` changes that.")


def auc(roc: Fields | None) -> str | None:
    return "{estimate:.3f} ({low:.3f} to {high:.3f})".format(**roc["auc"]) if roc else None
