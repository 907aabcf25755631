"""Singular spectrum analysis of one series or of several on the same times."""

from factorscreen.analyses.kind import Kind
from factorscreen.analyses.ssa.plan import plan
from factorscreen.analyses.ssa.run import run
from factorscreen.analyses.ssa.schema import SsaFindings, SsaOptions

KIND = Kind(
    name="ssa",
    summary="Split series into trend, oscillations and noise; fill their gaps and forecast them",
    options=SsaOptions,
    findings=SsaFindings,
    check=plan,
    run=run,
)
