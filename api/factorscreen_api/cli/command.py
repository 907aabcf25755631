"""What the commands that call a server share: `--url`, `--json`, and plain errors."""

import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from factorscreen_api.cli.output import Failure, note, say, table
from factorscreen_api.cli.remote import Remote

DEFAULT_URL = "http://127.0.0.1:8000"

Url = Annotated[str, typer.Option(envvar="FACTORSCREEN_URL", help="The server.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Limit = Annotated[int, typer.Option(min=0, help="The most to list; 0 for all.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
ModelName = Annotated[str, typer.Argument(help="The model's name.")]
DatasetName = Annotated[str, typer.Argument(help="The dataset's id or name.")]
Version = Annotated[int | None, typer.Option(min=1, help="The active one by default.")]
InputFile = Annotated[Path, typer.Argument(exists=True, dir_okay=False)]

Command = Callable[..., None]


class Client(Remote):
    def __init__(self, url: str, as_json: bool) -> None:
        super().__init__(url)
        self._as_json = as_json

    def show(self, result: Any, view: Callable[[Any], object] | str) -> None:
        """Print `result` as JSON for a script, or by `view` for a person."""
        if self._as_json:
            print(json.dumps(result))
        elif isinstance(view, str):
            say(view)
        else:
            view(result)

    def show_table(self, rows: list[Any], *columns: str) -> None:
        self.show(rows, lambda rows: table(rows, *columns))


def command(
    group: typer.Typer, name: str | None = None, panel: str | None = None
) -> Callable[[Command], Command]:
    """Register a function whose first parameter, a `Client`, comes from `--url` and `--json`."""

    def register(function: Command) -> Command:
        @wraps(function)
        def run(url: str, as_json: bool, **arguments: Any) -> None:
            with plain_errors(), closing(Client(url, as_json)) as client:
                function(client, **arguments)

        own = list(inspect.signature(function).parameters.values())[1:]
        both = [*own, *inspect.signature(_shared).parameters.values()]
        run.__signature__ = inspect.Signature(both)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in both}
        return group.command(name, rich_help_panel=panel)(run)

    return register


def _shared(url: Url = DEFAULT_URL, as_json: AsJson = False) -> None: ...


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # Typer ends quietly
    except (Failure, OSError) as error:
        note(f"Error: {error}")
        raise typer.Exit(1) from None
    except UnicodeEncodeError:
        note(
            "Error: An argument or a file's name is not UTF-8 text. Retype it, or rename the file."
        )
        raise typer.Exit(1) from None


def confirm(question: str, yes: bool) -> None:
    if not yes:
        typer.confirm(question, abort=True, err=True)
