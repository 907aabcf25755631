"""The command line. Commands import what they need when they run, so that `--help` is quick."""

from factorscreen.server import loading

with loading.for_good():
    import typer

    from factorscreen_api.cli import (
        activating,
        admin,
        analyses,
        baselines,
        collecting,
        datasets,
        fitting,
        jobs,
        models,
        monitoring,
        options,
        records,
        screenings,
        server,
        simulate,
        webhooks,
    )

app = typer.Typer(
    help="Fit factor models to series of curves, and screen pupillograms against them.",
    epilog="Commands that call a server read FACTORSCREEN_URL and FACTORSCREEN_KEY.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (
    *(server, simulate, datasets, collecting),
    *(fitting, activating, models, monitoring),
    *(screenings, baselines, records, analyses, admin, options),
):
    app.add_typer(module.commands)
datasets.group.add_typer(collecting.group)
app.add_typer(datasets.group, name="datasets", rich_help_panel="Data")
app.add_typer(models.group, name="models", rich_help_panel="Models")
app.add_typer(records.group, name="records", rich_help_panel="Screening")
app.add_typer(baselines.group, name="baselines", rich_help_panel="Screening")
app.add_typer(analyses.group, name="analyses", rich_help_panel="Analyses")
app.add_typer(jobs.group, name="jobs", rich_help_panel="Administration")
app.add_typer(admin.keys, name="keys", rich_help_panel="Administration")
app.add_typer(webhooks.group, name="webhooks", rich_help_panel="Administration")
