"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import typer

from factorscreen_api.cli import (
    admin,
    analyses,
    datasets,
    jobs,
    models,
    options,
    screenings,
    server,
    simulate,
)

app = typer.Typer(
    help="Fit factor models to series of curves, and screen pupillograms against them.",
    epilog="Commands that call a server read FACTORSCREEN_URL and FACTORSCREEN_KEY.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (server, simulate, datasets, models, screenings, analyses, admin, options):
    app.add_typer(module.commands)
app.add_typer(datasets.group, name="datasets", rich_help_panel="Data")
app.add_typer(models.group, name="models", rich_help_panel="Models")
app.add_typer(screenings.group, name="records", rich_help_panel="Screening")
app.add_typer(analyses.group, name="analyses", rich_help_panel="Analyses")
app.add_typer(jobs.group, name="jobs", rich_help_panel="Administration")
app.add_typer(admin.keys, name="keys", rich_help_panel="Administration")
