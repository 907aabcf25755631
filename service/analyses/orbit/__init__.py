"""The `orbit` analysis."""

from service.analyses.kind import Kind
from service.analyses.orbit.analysis import run
from service.analyses.orbit.problem import check
from service.analyses.orbit.schema import OrbitFindings, OrbitOptions

KIND = Kind(
    name="orbit",
    summary="Which variables or components lead the others, with developmental PCA and multipliers",
    options=OrbitOptions,
    findings=OrbitFindings,
    check=check,
    run=run,
)
