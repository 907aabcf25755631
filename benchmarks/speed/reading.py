"""Reading uploads: clean CSV beside pandas, and a batch of curves as .npy beside NumPy."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.speed.timing import Row, compare
from factorscreen.series.readers import Layout, read_file

TIMES = np.round(np.arange(155) / 50 - 0.1, 2)


def rows(rng: np.random.Generator) -> Iterator[Row]:
    for shape, write, counts in (
        ("wide", wide_csv, (920, 9_200, 92_000)),
        ("long", long_csv, (220, 2_200, 22_000)),
    ):
        for count in counts:
            content = write(curves(rng, count))
            yield compare(
                f"Read a {shape} CSV of {len(content) / 1e6:.0f} MB",
                partial(read_file, content, "cohort.csv", Layout(), "pupil_mm"),
                "pandas.read_csv",
                lambda content=content: pd.read_csv(io.BytesIO(content)),
                target=2 if count == counts[-1] else None,
            )
    saved = io.BytesIO()
    np.save(saved, curves(rng, 10_000))
    content = saved.getvalue()
    yield compare(
        "Read and check 10,000 × 155 as .npy",
        partial(read_file, content, "batch.npy", Layout(), "pupil_mm"),
        "numpy.load",
        lambda: np.load(io.BytesIO(content)),
    )


def curves(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.normal(5, 1, (count, len(TIMES))).round(4)


def wide_csv(values: np.ndarray) -> bytes:
    samples = pl.DataFrame(values, [str(time) for time in TIMES])
    return names(np.arange(len(values))).hstack(samples).write_csv().encode()


def long_csv(values: np.ndarray) -> bytes:
    frame = names(np.repeat(np.arange(len(values)), len(TIMES)))
    frame = frame.with_columns(time=np.tile(TIMES, len(values)), value=values.ravel())
    return frame.write_csv().encode()


def names(numbers: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame({"n": numbers}).select(
        series=pl.format("c{}", "n"),
        subject=pl.format("s{}", pl.col("n") // 3),
        label=pl.lit("pre"),
    )
