"""Screen a file, and read the records."""

import uuid
from collections import Counter
from typing import Annotated

import typer

from factorscreen_api.cli.command import Client, InputFile, Limit, ModelName, command
from factorscreen_api.cli.datasets import Protocol, Signal, Subject, post_file, view_source
from factorscreen_api.cli.options import Settings, as_form
from factorscreen_api.cli.output import Failure, Fields, facts, say, table
from factorscreen_api.cli.remote import MAX_PAGE, Unanswered, route

# Gravest first. 1 is an error and 2 a wrong usage, so neither is a decision.
EXIT_CODES = {"non_member": 3, "retake": 4, "member": 0}

Time = Annotated[str | None, typer.Option(help="ISO 8601; UTC unless it names a zone.")]

commands = typer.Typer()
group = typer.Typer(help="Read the records of screenings.", no_args_is_help=True)


@command(commands, panel="Screening")
def screen(
    client: Client,
    model: ModelName,
    file: InputFile,
    subject: Subject = None,
    signal: Signal = None,
    protocol: Protocol = None,
    settings: Settings = None,
    idempotency_key: Annotated[
        str | None,
        typer.Option(help="Repeat an earlier run's key to get its answer, and no new record."),
    ] = None,
    retry_for: Annotated[
        float, typer.Option(min=0, help="Seconds to keep trying while the server is down.")
    ] = 30,
) -> None:
    """Screen every curve in FILE.

    Exits 0 if all are members, 3 if any is a non-member, else 4 if any is a retake; 1 on an error.
    """
    key = str(uuid.uuid4()) if idempotency_key is None else idempotency_key
    if not (key and key.isascii() and key.isprintable() and key == key.strip()):
        raise typer.BadParameter("use ASCII letters and digits.", param_hint="--idempotency-key")
    fields = as_form({"subject": subject, "signal": signal, "protocol": protocol}, settings)
    path, headers = route("models", model, "screenings"), {"Idempotency-Key": key}
    try:
        answer = post_file(client, path, file, fields, headers=headers, retry_for=retry_for)
    except Unanswered as error:
        advice = f"It may have been recorded: repeat it with --idempotency-key {key}"
        raise Failure(f"{error} {advice}") from None
    client.show(answer, _view)
    decisions = (result["decision"] for result in answer["results"])
    raise typer.Exit(EXIT_CODES[min(decisions, key=list(EXIT_CODES).index)])


@command(group, "list")
def list_records(
    client: Client,
    model: str | None = None,
    subject: str | None = None,
    station: str | None = None,
    decision: Annotated[str | None, typer.Option(help="member, non_member or retake.")] = None,
    since: Time = None,
    until: Time = None,
    limit: Limit = 50,
) -> None:
    """List records, newest first."""
    scope = {"model": model, "subject": subject, "station": station, "since": since, "until": until}
    records = client.items(route("screenings"), limit, decision=decision, **scope)
    client.show_table(records, "id", "created_at", "model", "station", "subject", "decision")


@command(group)
def show(client: Client, id: str) -> None:
    """Print one record, with its light-reflex parameters."""
    client.show(client.get(route("screenings", id)), _view_record)


@command(group)
def retakes(
    client: Client,
    by: Annotated[str, typer.Option(help="subject or station.")] = "subject",
    model: str | None = None,
    since: Time = None,
) -> None:
    """Count retakes, for the 1,000 who have most."""
    counts = client.get(route("retakes"), by=by, model=model, since=since, limit=MAX_PAGE)
    client.show_table(counts["items"], "name", "retakes", "latest_at")


def _view(answer: Fields) -> None:
    results = answer["results"]
    view_source(answer["read"]["source"] if "read" in answer else None)
    table(results, "id", "series_id", "subject", "decision", "p_value", "reasons")
    say()
    for result in results:
        if result["decision"] != "member":
            say(f"{result['series_id'] or result['id']}: {result['message']}")
    counts = Counter(result["decision"] for result in results)
    totals = ", ".join(f"{counts[decision]} {decision}" for decision in reversed(EXIT_CODES))
    say(f"Version {answer['version']} of {answer['model']}: {totals}.")


def _view_record(record: Fields) -> None:
    origin = ("id", "created_at", "model", "version", "station", "subject", "series_id")
    facts(record, *origin, "decision", "p_value", "statistics", "limits", "filled_share")
    say(record["message"])
    if record["parameters"]:
        say()
        rows = [{"parameter": name, **own} for name, own in record["parameters"].items()]
        table(rows, "parameter", "value", "percentile")
