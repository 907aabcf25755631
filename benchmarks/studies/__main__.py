"""`python -m benchmarks.studies [NAME ...]` runs the named studies, or all.

A study is a module of this package with `main()`, which prints its tables.
"""

import importlib
import pkgutil
import sys

from benchmarks import studies


def main() -> None:
    names = sys.argv[1:] or [
        module.name
        for module in pkgutil.iter_modules(studies.__path__)
        if module.name != "__main__"
    ]
    for name in names:
        module = importlib.import_module(f"{studies.__name__}.{name}")
        if hasattr(module, "main"):
            print(f"## {name}\n", flush=True)
            module.main()


if __name__ == "__main__":
    main()
