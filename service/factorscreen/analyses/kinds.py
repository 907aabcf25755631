"""The table of analyses. A new one is a module with a `KIND`, and a name here."""

from typing import Any

from factorscreen.analyses import factor, factorization, lagged_pca, orbit, pca, ssa
from factorscreen.analyses.kind import Kind

_MODULES = (pca, factor, lagged_pca, ssa, orbit, factorization)

KINDS: dict[str, Kind[Any, Any]] = {module.KIND.name: module.KIND for module in _MODULES}
