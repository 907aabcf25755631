"""The `factor` analysis."""

from service.analyses.factor.analysis import check, run
from service.analyses.factor.schema import FactorFindings, FactorOptions
from service.analyses.kind import Kind

KIND = Kind(
    name="factor",
    summary="Exploratory factor analysis of a dataset or of a correlation matrix",
    options=FactorOptions,
    findings=FactorFindings,
    check=check,
    run=run,
)
