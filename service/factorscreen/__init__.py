"""Class models of curves, the screening of pupillograms against them, and six analyses.

import factorscreen as fs

model = fs.fit(fs.read("cohort.csv", signal="pupil_mm"))
results = model.screen(fs.read("shift.csv", signal="pupil_mm"))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from factorscreen.errors import Refusal as Refusal

if TYPE_CHECKING:
    from factorscreen.analyses.factor import factor as factor
    from factorscreen.analyses.factorization import factorization as factorization
    from factorscreen.analyses.lagged_pca import lagged_pca as lagged_pca
    from factorscreen.analyses.orbit import orbit as orbit
    from factorscreen.analyses.pca import pca as pca
    from factorscreen.analyses.ssa import ssa as ssa
    from factorscreen.client import Client as Client
    from factorscreen.client import JobFailed as JobFailed
    from factorscreen.client import Unreachable as Unreachable
    from factorscreen.models.model import Model as Model
    from factorscreen.models.model import fit as fit
    from factorscreen.models.model import load as load
    from factorscreen.models.screened import Screened as Screened
    from factorscreen.series.data import Data as Data
    from factorscreen.series.inputs import read as read

# Imported on first use, so that the client and the command line start without SciPy and Numba.
_MODULES = {
    **dict.fromkeys(("Client", "JobFailed", "Unreachable"), "client"),
    "Data": "series.data",
    "read": "series.inputs",
    **dict.fromkeys(("Model", "fit", "load"), "models.model"),
    "Screened": "models.screened",
    **{
        name: f"analyses.{name}"
        for name in ("pca", "factor", "lagged_pca", "ssa", "orbit", "factorization")
    },
}

if not TYPE_CHECKING:
    __all__ = ["Refusal", *_MODULES]

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
