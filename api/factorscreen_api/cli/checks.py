"""Check a model: against labelled curves, and against what its stations have sent."""

from typing import Annotated

import typer

from factorscreen_api.cli.command import Client, DatasetName, ModelName, Version, command
from factorscreen_api.cli.datasets import find_dataset
from factorscreen_api.cli.jobs import Wait, run_job
from factorscreen_api.cli.models import PANEL, auc
from factorscreen_api.cli.output import Fields, facts, percent, say, table, warnings
from factorscreen_api.cli.remote import given, route

DRIFTED = 5

commands = typer.Typer()


@command(commands, panel=PANEL)
def evaluate(
    client: Client,
    model: ModelName,
    dataset: DatasetName,
    version: Version = None,
    label: Annotated[
        list[str] | None,
        typer.Option(help="A label whose curves should be members; the model's by default."),
    ] = None,
    case: Annotated[
        list[str] | None,
        typer.Option(help="A label whose curves should be caught; all others by default."),
    ] = None,
    wait: Wait = True,
) -> None:
    """Try a version on a labelled dataset. No screening is recorded."""
    dataset_id = find_dataset(client, dataset)["id"]
    body = given(
        {
            "model": model,
            "version": version,
            "dataset_id": dataset_id,
            "labels": label,
            "cases": case,
        }
    )
    client.show(client.get(run_job(client, route("evaluations"), body, wait)), _view)


@command(commands, panel=PANEL)
def drift(
    client: Client, model: ModelName, station: str | None = None, version: Version = None
) -> None:
    """Say whether each station's recent curves have moved. Exits 5 if any has."""
    report = client.get(route("models", model, "drift"), station=station, version=version)
    columns = ("station", "drifted", "statistic", "limit", "factor", "direction", "screenings")
    client.show(report, lambda _: table(report["stations"], *columns))
    if any(one["drifted"] for one in report["stations"]):
        raise typer.Exit(DRIFTED)


def _view(evaluation: Fields) -> None:
    rows = [
        row | {"rejected": percent(row["rejected"]), "auc": auc(row["roc"])}
        for row in evaluation["confusion"]
    ]
    table(rows, "label", "reference", "member", "non_member", "retake", "rejected", "auc")
    say()
    rates = ("false_alarm_rate", "sensitivity", "retake_rate")
    facts(
        {name: evaluation[name] for name in ("model", "version")}
        | {name: percent(evaluation[name]) for name in rates}
    )
    warnings(evaluation["warnings"])
