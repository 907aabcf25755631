"""The `factor` analysis."""

from factorscreen.analyses.factor.analysis import check, run
from factorscreen.analyses.factor.schema import FactorFindings, FactorOptions
from factorscreen.analyses.kind import Kind

KIND = Kind(
    name="factor",
    summary="Exploratory factor analysis of a dataset or of a correlation matrix",
    options=FactorOptions,
    findings=FactorFindings,
    check=check,
    run=run,
)
