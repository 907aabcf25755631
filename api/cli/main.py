"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import typer

from api.cli import server

app = typer.Typer(
    help="Fit factor models to series of curves, and screen pupillograms against them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(server.commands)
