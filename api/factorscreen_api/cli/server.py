"""Commands that run the service or work on its database directly."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from factorscreen.errors import Refusal
from factorscreen.server import loading

PANEL = "Run the service"

commands = typer.Typer()


@commands.command(rich_help_panel=PANEL)
def serve(
    host: str = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="API processes.")] = 1,
    demo: Annotated[
        bool,
        typer.Option("--demo", help="Use a database of its own, with a model of simulated curves."),
    ] = False,
    worker: Annotated[bool, typer.Option(help="Also start a worker for the jobs.")] = True,
) -> None:
    """Migrate the database, then serve the API and the console."""
    with loading.for_good():
        from factorscreen_api import processes

    with _plain_errors():
        processes.serve(host, port, workers, demo, worker)


@commands.command(rich_help_panel=PANEL)
def worker() -> None:
    """Compute fits and analyses. Any number may share one PostgreSQL database."""
    from factorscreen_api import processes

    with _plain_errors():
        processes.run_worker()


@commands.command(rich_help_panel=PANEL)
def backup(file: Path) -> None:
    """Copy the SQLite database to FILE. The service may be running."""
    from factorscreen.server.settings import Settings
    from factorscreen.server.store.backup import back_up

    with _plain_errors():
        back_up(Settings().url, file)
    print(f"Backed up to {file}")


@commands.command(rich_help_panel=PANEL)
def restore(file: Path) -> None:
    """Replace the SQLite database with the backup FILE. Stop the service first."""
    from factorscreen.server.settings import Settings
    from factorscreen.server.store import backup

    with _plain_errors():
        replaced = backup.restore(Settings().url, file)
    print(f"Restored {file}" + (f". The database before it is now {replaced}" if replaced else ""))


@commands.command(rich_help_panel=PANEL)
def move_to_postgres(url: str) -> None:
    """Copy the SQLite database to the empty PostgreSQL database at URL. Stop the service first.

    Write URL as postgresql://user@host/name, and put the password in PGPASSWORD.
    """
    from factorscreen.server.settings import Settings
    from factorscreen.server.store.moving import move

    def report(table: str, rows: int) -> None:
        print(f"{rows:>12,} {table}", flush=True)

    with _plain_errors():
        key_file = move(Settings(), url, report)
    print("Copied and verified. Set FACTORSCREEN_DATABASE_URL to that URL, and start the service.")
    if key_file:
        print(f"The admin key is in {key_file}")


@commands.command(rich_help_panel=PANEL)
def openapi() -> None:
    """Print the OpenAPI document."""
    from factorscreen_api.app import create_routes

    print(json.dumps(create_routes().openapi(), indent=1, ensure_ascii=False))


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (Refusal, OSError) as error:
        sys.exit(f"Error: {error}")
    except ValidationError as error:
        if error.title != "Settings":
            raise
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ")
        sys.exit(f"Error: FACTORSCREEN_{str(first['loc'][0]).upper()}: {reason}.")
