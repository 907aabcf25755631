"""Enrol people's baselines, and erase a person."""

from collections import defaultdict
from typing import Annotated, Any

import typer

from factorscreen_api.cli.command import (
    Client,
    DatasetName,
    ModelName,
    Version,
    Yes,
    command,
    confirm,
)
from factorscreen_api.cli.datasets import find_dataset
from factorscreen_api.cli.output import Failure, Fields, facts, note, say
from factorscreen_api.cli.remote import Refused, given, route

commands = typer.Typer()


@command(commands, panel="Screening")
def enrol(
    client: Client,
    model: ModelName,
    dataset: DatasetName,
    label: Annotated[
        str | None, typer.Option(help="The baselines' label; required where there are several.")
    ] = None,
    subject: Annotated[str | None, typer.Option(help="Only this person.")] = None,
    version: Version = None,
) -> None:
    """Make each subject's curves in a dataset their baseline, in place of any earlier one."""
    found = find_dataset(client, dataset)
    setup = given({name: found[name] for name in ("signal", "protocol", "variables")})
    enrolled, refused = [], {}
    for person, series in _curves_by_subject(client, found, label, subject).items():
        path, query = route("models", model, "baselines", person), given({"version": version})
        try:
            client.call("PUT", path, params=query, json=setup | {"series": series})
            enrolled.append(person)
        except Refused as refusal:
            if refusal.code not in ("unusable_baseline", "too_much_data"):
                raise  # it would be the same for everyone
            refused[person] = str(refusal)
            note(f"{person}: {refusal}")
    client.show({"enrolled": enrolled, "refused": refused}, f"Subjects enrolled: {len(enrolled)}")
    if refused:
        raise Failure(f"{len(refused)} could not be enrolled, and keep any earlier baseline.")


@command(commands, panel="Administration")
def erase(client: Client, subject: str, yes: Yes = False) -> None:
    """Erase a person's curves, baselines and records for good."""
    confirm(f"Erase everything stored about {subject!r}? It cannot be undone.", yes)
    client.show(client.call("DELETE", route("subjects", subject)), _view_erasure)


def _curves_by_subject(
    client: Client, dataset: Fields, label: str | None, subject: str | None
) -> dict[str, list[Any]]:
    everything = client.items(route("datasets", dataset["id"], "series"))
    if label is None and len({series["label"] for series in everything}) > 1:
        raise Failure(f"Name the baselines' label with --label: {', '.join(dataset['labels'])}.")
    curves = defaultdict[Any, list[Any]](list)
    for series in everything:
        if label in (None, series["label"]) and subject in (None, series["subject"]):
            if dataset["time_range"] is None:  # only numbered, so the model's times hold
                del series["times"]
            curves[series["subject"]].append(given(series))
    if None in curves:
        raise Failure("Some curves name no subject. Upload them with --subject, or with a column.")
    if not curves:
        raise Failure("No curve of the dataset has that label and subject.")
    return curves


def _view_erasure(erasure: Fields) -> None:
    facts(erasure, "subject", "curves", "baseline_curves", "screenings", "result_ids")
    for model in erasure["models"]:
        say(f"Version {model['version']} of {model['name']} was fitted on this subject.")
