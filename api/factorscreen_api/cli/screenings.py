"""Screen a file."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from factorscreen.client.connection import given
from factorscreen.server import loading
from factorscreen_api.cli.command import InputFile, Session, command
from factorscreen_api.cli.datasets import Protocol, Signal, Subject, Visit, view_source
from factorscreen_api.cli.options import Settings
from factorscreen_api.cli.output import Fields, note, say, table
from factorscreen_api.cli.sending import (
    EXIT_CODES,
    IdempotencyKey,
    RetryFor,
    key_and_fields,
    naming_on_outage,
)

commands = typer.Typer()


@command(commands, panel="Screening")
def screen(
    session: Session,
    model: Annotated[str, typer.Argument(help="A server's model, or a model's .json file.")],
    file: InputFile,
    subject: Subject = None,
    visit: Visit = None,
    signal: Signal = None,
    protocol: Protocol = None,
    settings: Settings = None,
    idempotency_key: IdempotencyKey = None,
    retry_for: RetryFor = 30,
    baselines: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="For a model file: the baseline curves."),
    ] = None,
    history: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="For a model file: accepted earlier curves."
        ),
    ] = None,
    remote: Annotated[
        bool, typer.Option("--remote", help="MODEL is a server's, though it ends in .json.")
    ] = False,
) -> None:
    """Screen every curve in FILE. With a model file, no server is used and nothing is recorded.

    Exits 0 if all are members, 3 if any is a non-member, else 4 if any is a retake; 1 on an error.
    """
    flags = {"subject": subject, "visit": visit, "signal": signal, "protocol": protocol}
    key, fields = key_and_fields(idempotency_key, flags, settings)
    earlier = given({"baselines": baselines, "history": history})
    if not remote and (model.lower().endswith(".json") or "/" in model):
        with loading.for_good():
            from factorscreen_api.cli.local import screen_locally

        answer = screen_locally(Path(model), file, earlier, fields)
        session.show(answer, _view)
        (note if session.as_json else say)(f"Decided with {model}. Nothing was recorded.")
    elif baselines:
        raise typer.BadParameter("a server's model uses `enrol`.", param_hint="--baselines")
    elif history:
        raise typer.BadParameter("a server reads it from its records.", param_hint="--history")
    else:
        session.retry_for = retry_for
        with naming_on_outage(key):
            answer = session.client.screen(model, file, key, **fields)
        session.show(answer, _view)
    decisions = (result["decision"] for result in answer["results"])
    raise typer.Exit(EXIT_CODES[min(decisions, key=list(EXIT_CODES).index)])


def _view(answer: Fields) -> None:
    results = answer["results"]
    view_source(answer["read"]["source"] if "read" in answer else None)
    table(results, "id", "series_id", "subject", "decision", "p_value", "history", "reasons")
    say()
    for number, result in enumerate(results, 1):
        if result["decision"] != "member":
            name = result["series_id"] or result["id"] or f"Curve {number}"
            say(f"{name}: {result['message']}")
    cases = {result["subject"]: result.get("open_case") for result in results}
    for subject, case in given(cases).items():
        say(f"{subject} has an open case: {case}")
    counts = Counter(result["decision"] for result in results)
    totals = ", ".join(f"{counts[decision]} {decision}" for decision in reversed(EXIT_CODES))
    say(f"Version {answer['version']} of {answer['model']}: {totals}.")
