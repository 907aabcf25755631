"""`python -m benchmarks.speed [NAME ...]` prints the rows of the named benchmarks, or of all.

A benchmark is a module of this package with `rows(rng)`, which yields `timing.Row`.
"""

import importlib
import pkgutil
import secrets
import sys

import numpy as np

from benchmarks import speed
from benchmarks.speed.timing import Row


def line(row: Row) -> str:
    def duration(seconds: float | None) -> str:
        if seconds is None:
            return ""
        return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"

    verdict = ""
    if row.target and row.speedup:
        verdict = f"{row.target:.2g}× {'met' if row.speedup >= row.target else 'MISSED'}"
    cells = [
        row.work,
        duration(row.seconds),
        "" if row.peak_bytes is None else f"{row.peak_bytes / 1e6:,.0f} MB",
        row.peer or "",
        duration(row.peer_seconds),
        f"{row.speedup:.2f}×" if row.speedup else "",
        verdict,
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    seed = secrets.randbits(32)
    prefixes = tuple(f"{speed.__name__}.{name}" for name in sys.argv[1:] or [""])
    found = (module.name for module in pkgutil.walk_packages(speed.__path__, f"{speed.__name__}."))
    names = [name for name in found if name.startswith(prefixes) and not name.endswith("__main__")]
    print(f"Seed {seed}\n")
    print("| Work | Ours | Peak memory | Peer | Peer's time | Speed-up | Target |")
    print("| --- " * 7 + "|")
    for name in names:
        module = importlib.import_module(name)
        if hasattr(module, "rows"):
            for row in module.rows(np.random.default_rng(seed)):
                print(line(row), flush=True)


if __name__ == "__main__":
    main()
