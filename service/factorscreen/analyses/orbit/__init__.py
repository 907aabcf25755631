"""The `orbit` analysis."""

from factorscreen.analyses.kind import Kind
from factorscreen.analyses.orbit.analysis import run
from factorscreen.analyses.orbit.problem import check
from factorscreen.analyses.orbit.schema import OrbitFindings, OrbitOptions

KIND = Kind(
    name="orbit",
    summary="Which variables or components lead the others, with developmental PCA and multipliers",
    options=OrbitOptions,
    findings=OrbitFindings,
    check=check,
    run=run,
)
