"""The `lagged-pca` analysis."""

from service.analyses.kind import Kind
from service.analyses.lagged_pca.analysis import run
from service.analyses.lagged_pca.problem import check
from service.analyses.lagged_pca.schema import LaggedPcaFindings, LaggedPcaOptions

KIND = Kind(
    name="lagged-pca",
    summary="PCA of the lagged cross-correlations of matrix series, and clusters of the series",
    options=LaggedPcaOptions,
    findings=LaggedPcaFindings,
    check=check,
    run=run,
)
