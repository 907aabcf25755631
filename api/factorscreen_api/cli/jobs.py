"""Show a job's progress; list and cancel jobs."""

import time
from typing import Annotated, Any

import typer

from factorscreen.client import JobFailed
from factorscreen.client.connection import OUTAGES
from factorscreen.errors import Refusal
from factorscreen_api.cli.command import Limit, Session, command, explained, first
from factorscreen_api.cli.output import Failure, Fields, note

WORKER_CHECK_SECONDS = 5
INTERRUPTED = 130

Wait = Annotated[bool, typer.Option(help="Follow the job. Ctrl-C then cancels it.")]

group = typer.Typer(help="List, follow and cancel jobs.", no_args_is_help=True)


@command(group, "list")
def list_jobs(session: Session, status: str | None = None, limit: Limit = 50) -> None:
    """List jobs, newest first."""
    jobs = first(limit, session.client.jobs, status=status)
    session.show_table(jobs, "id", "created_at", "kind", "status", "progress", "result_url")


@command(group)
def wait(session: Session, id: str) -> None:
    """Follow a job to its end. Ctrl-C leaves it running."""
    job = _with_progress_bar(session, session.client.job(id))
    session.show(job, f"The job succeeded. Its result is at {job['result_url']}")


@command(group)
def cancel(session: Session, id: str) -> None:
    """Stop a job. It stores nothing."""
    session.show(session.client.cancel(id), "The job is cancelled.")


def run_job(session: Session, kind: str, dataset: str | None, options: Fields, wait: bool) -> Any:
    """The job, once it has succeeded. Without `wait`, the command prints it and ends here."""
    try:
        job = session.client.submit(kind, dataset, **options)
    except OUTAGES as error:
        advice = "The job may have been queued: `factorscreen jobs list`."
        raise Failure(f"{explained(error)} {advice}") from None
    if not wait:
        session.show(job, f"Follow it with: factorscreen jobs wait {job['id']}")
        raise typer.Exit
    try:
        return _with_progress_bar(session, job)
    except KeyboardInterrupt:
        note(f"Cancelling job {job['id']}.")
        session.client.cancel(job["id"])
        raise typer.Exit(INTERRUPTED) from None


def _with_progress_bar(session: Session, job: Fields) -> Fields:
    # These take longer to import than most commands take to run.
    from rich.console import Console
    from rich.progress import Progress

    console, check_at = Console(stderr=True), time.monotonic() + WORKER_CHECK_SECONDS
    hidden = not console.is_terminal
    bar = Progress(console=console, transient=True, redirect_stdout=False, disable=hidden)
    task = bar.add_task(job["status"], total=1)

    def update(job: Fields) -> None:
        nonlocal check_at
        bar.update(task, description=job["status"], completed=job["progress"])
        if job["status"] == "queued" and time.monotonic() > check_at:
            check_at = float("inf")
            try:
                session.client.get("/readyz")
            except (Refusal, *OUTAGES) as error:  # such as that no worker is running
                note(explained(error))

    try:
        with bar:
            return session.client.wait(job["id"], progress=update)
    except JobFailed as error:
        ended = error.detail if error.code == "job_cancelled" else None
        raise Failure(ended or f"The job failed. {explained(error)}") from None
    except OUTAGES as error:
        advice = f"The job goes on: `factorscreen jobs wait {job['id']}`."
        raise Failure(f"{explained(error)} {advice}") from None
