"""Write simulated pupillograms to a file. It needs no server."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, cast

import typer

from factorscreen_api.cli.command import Force, plain_errors
from factorscreen_api.cli.output import new_file, say

People = Annotated[int, typer.Option(min=0, max=100_000, help="How many people respond so.")]

commands = typer.Typer()


@commands.command(rich_help_panel="Data")
def simulate(
    file: Path,
    healthy: People = 0,
    slow: People = 0,
    weak: People = 0,
    pinpoint: People = 0,
    baselines: Annotated[
        int, typer.Option(min=0, max=10, help="Healthy curves a person, labelled `baseline`.")
    ] = 0,
    blinks: Annotated[float, typer.Option(min=0, max=1, help="The share with a blink.")] = 0,
    seed: Annotated[int | None, typer.Option(min=0, help="For the same curves again.")] = None,
    force: Force = False,
) -> None:
    """Write a CSV of simulated pupillograms in mm; 200 healthy people unless counts are given."""
    counts = {"healthy": healthy, "slow": slow, "weak": weak, "pinpoint": pinpoint}
    counts = {response: count for response, count in counts.items() if count} or {"healthy": 200}
    with plain_errors(), new_file(file, force) as draft, draft.open("w", encoding="utf-8") as text:
        rows = _rows(counts, f"{file.stem}-", baselines, blinks, seed)
        csv.writer(text, lineterminator="\n").writerows(rows)
    say(f"Wrote {sum(counts.values()) * (1 + baselines)} simulated curves to {file}")


def _rows(
    counts: dict[str, int], prefix: str, baselines: int, blinks: float, seed: int | None
) -> Iterator[list[object]]:
    import numpy as np

    from factorscreen.series.pupil import simulator

    rng = np.random.default_rng(seed)
    times = simulator.sample_times(rng, 1)
    everyone = simulator.draw_people(rng, sum(counts.values()), prefix)
    groups = np.split(np.arange(len(everyone)), np.cumsum(list(counts.values()))[:-1])
    visits = [("baseline", f"-b{n + 1}", everyone) for n in range(baselines)]
    visits += [(label, "", everyone.take(rows)) for label, rows in zip(counts, groups, strict=True)]
    yield ["id", "subject", "label", *times[0].tolist()]
    for label, suffix, people in visits:
        response = cast(simulator.Response, "healthy" if label == "baseline" else label)
        series = simulator.record(rng, simulator.visit(rng, people, response), times)
        series = simulator.with_blinks(rng, series, blinks) if blinks else series
        for subject, curve in zip(people.subject, series.values[..., 0].round(3), strict=True):
            yield [f"{subject}{suffix}", subject, label, *curve.tolist()]
