"""Submit a job and follow it; list and cancel jobs."""

import time
from typing import Annotated, Any

import typer

from factorscreen_api.cli.command import Client, Limit, command
from factorscreen_api.cli.output import Failure, Fields, note
from factorscreen_api.cli.remote import Unanswered, route

POLL_SECONDS = 0.5
OUTAGE_SECONDS = 60
WORKER_CHECK_SECONDS = 5
INTERRUPTED = 130

Wait = Annotated[bool, typer.Option(help="Follow the job. Ctrl-C then cancels it.")]

group = typer.Typer(help="List, follow and cancel jobs.", no_args_is_help=True)


@command(group, "list")
def list_jobs(client: Client, status: str | None = None, limit: Limit = 50) -> None:
    """List jobs, newest first."""
    jobs = client.items(route("jobs"), limit, status=status)
    client.show_table(jobs, "id", "created_at", "kind", "status", "progress", "result_url")


@command(group)
def wait(client: Client, id: str) -> None:
    """Follow a job to its end. Ctrl-C leaves it running."""
    job = _follow(client, client.get(route("jobs", id)))
    client.show(job, f"The job succeeded. Its result is at {job['result_url']}")


@command(group)
def cancel(client: Client, id: str) -> None:
    """Stop a job. It stores nothing."""
    client.show(client.call("POST", route("jobs", id, "cancel")), "The job is cancelled.")


def run_job(client: Client, path: str, body: Fields, wait: bool = True) -> Any:
    """The result's URL. Without `wait`, the command ends here, with the job."""
    job = client.call("POST", path, json=body)
    if not wait:
        client.show(job, f"Follow it with: factorscreen jobs wait {job['id']}")
        raise typer.Exit
    try:
        return _follow(client, job)["result_url"]
    except KeyboardInterrupt:
        note(f"Cancelling job {job['id']}.")
        client.call("POST", route("jobs", job["id"], "cancel"))
        raise typer.Exit(INTERRUPTED) from None


def _follow(client: Client, job: Fields) -> Fields:
    # These take longer to import than most commands take to run.
    from rich.console import Console
    from rich.progress import Progress

    path, console = route("jobs", job["id"]), Console(stderr=True)
    check_at = time.monotonic() + WORKER_CHECK_SECONDS
    hidden = not console.is_terminal
    with Progress(console=console, transient=True, redirect_stdout=False, disable=hidden) as bar:
        task = bar.add_task(job["status"], total=1)
        while job["status"] in ("queued", "running"):
            if job["status"] == "queued" and time.monotonic() > check_at:
                check_at = float("inf")
                _say_if_unready(client)
            try:
                poll = {"wait": POLL_SECONDS}
                job = client.call("GET", path, params=poll, retry_for=OUTAGE_SECONDS)
            except Unanswered as error:
                advice = f"The job goes on: `factorscreen jobs wait {job['id']}`."
                raise Failure(f"{error} {advice}") from None
            bar.update(task, description=job["status"], completed=job["progress"])
    if job["status"] == "failed":
        raise Failure(f"The job failed. {job['error']['detail']} ({job['error']['code']})")
    if job["status"] != "succeeded":
        raise Failure(f"The job was {job['status']}.")
    return job


def _say_if_unready(client: Client) -> None:
    try:
        client.get("/readyz")
    except Failure as error:
        note(str(error))
