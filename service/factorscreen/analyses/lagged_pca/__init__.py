"""The `lagged-pca` analysis."""

from factorscreen.analyses.kind import Kind
from factorscreen.analyses.lagged_pca.analysis import run
from factorscreen.analyses.lagged_pca.problem import check
from factorscreen.analyses.lagged_pca.schema import LaggedPcaFindings, LaggedPcaOptions

KIND = Kind(
    name="lagged-pca",
    summary="PCA of the lagged cross-correlations of matrix series, and clusters of the series",
    options=LaggedPcaOptions,
    findings=LaggedPcaFindings,
    check=check,
    run=run,
)
