"""Principal component analysis of observations × variables."""

from typing import Annotated, Any

from pydantic import Field

from factorscreen.analyses import sizes
from factorscreen.analyses.component_count import AS_GIVEN, WHOLE_OR_SHARE, count_and_share
from factorscreen.analyses.findings import fields_from
from factorscreen.analyses.kind import Kind, Selection
from factorscreen.analyses.library import analyse
from factorscreen.analyses.observations import ObservationFindings, Observations
from factorscreen.arrays import Floats, Progress
from factorscreen.methods.pca import check_rank, count_for_share, principal_components
from factorscreen.schema import Matrix, Vector, axes
from factorscreen.series.inputs import DataLike
from factorscreen.series.series_set import SeriesSet
from factorscreen.validation import with_options

MAX_DIMENSIONS = 5_000


class PcaOptions(Selection):
    standardize: bool = False
    """Use the correlation matrix in place of the covariance matrix; do so for mixed units."""
    components: (
        Annotated[float, Field(gt=0, le=MAX_DIMENSIONS), WHOLE_OR_SHARE, AS_GIVEN] | None
    ) = None
    """How many components to give, or under 1 the share of the variance that they must exceed.

    By default all, unless the result would be very large.
    """


class PcaFindings(ObservationFindings):
    rank: int
    """How many components the data have."""
    eigenvalues: Vector = axes("component")
    """The components' variances, with the divisor N − 1."""
    explained: Vector = axes("component")
    """Each component's share of the total variance."""
    scree: Vector = axes("component")
    """All `rank` eigenvalues, however few components were asked for."""
    eigenvectors: Matrix = axes("variable", "component")
    """Unit columns, each with its largest entry positive."""
    loadings: Matrix = axes("variable", "component")
    """The eigenvectors times the roots of their eigenvalues."""
    correlations: Matrix = axes("variable", "component")
    """Of each variable with each component; null for a constant variable."""
    contributions: Matrix = axes("variable", "component")
    """Each variable's share of a component. A column sums to 1."""
    scores: Matrix = axes("observation", "component")
    """The centred, and perhaps standardised, observations times the eigenvectors."""
    observation_contributions: Matrix = axes("observation", "component")
    """Each observation's share of a component's variance. A column sums to 1."""
    means: Vector = axes("variable")
    """What was subtracted from each variable."""
    scales: Vector = axes("variable")
    """What each variable was then divided by: its standard deviation, or 1."""

    def transform(self, new: DataLike, **fields: Any) -> Floats:
        """The scores of new observations. Keywords describe the data, as for `read`."""
        return (self._new_rows(new, fields) - self.means) / self.scales @ self.eigenvectors


@with_options(PcaOptions)
def pca(data: DataLike, **options: Any) -> PcaFindings:
    """Principal component analysis. A row of a plain table or array is an observation.

    Other keywords describe the data, as for `read`.
    """
    return analyse(KIND, data, "long", options)


def check(options: PcaOptions, series: SeriesSet) -> Observations:
    table = Observations.of(series)
    table.refuse_matrix(
        "For its components, run `factor` on it with the `extraction` `principal_components`, and "
        "`observations`, the number that it was computed from."
    )
    count, width = table.rows.shape
    wanted, _ = count_and_share(options.components)
    check_rank(wanted, 0 if table.constant().all() else min(count - 1, width))
    sizes.check_cells(
        min(count, width) ** 2,
        "The covariance matrix",
        "Use fewer `series` or `variables`, or a shorter `time_range`.",
        MAX_DIMENSIONS**2,
    )
    _check_size(table, wanted or 1)
    if options.standardize:
        table.refuse_constants(", or do not `standardize`")
    return table


def run(options: PcaOptions, series: SeriesSet, _progress: Progress) -> PcaFindings:
    table = check(options, series)
    wanted, share = count_and_share(options.components)
    found = principal_components(
        table.rows,
        standardize=options.standardize,
        at_most=wanted or sizes.affordable_components(_cells_per_component(table), share),
        share=share,
        names=table.variables,
    )
    rank = len(found.scree)
    check_rank(wanted, rank)
    if share:
        _check_size(table, count_for_share(found.scree, share))
    return PcaFindings(
        **table.described(options),
        **fields_from(found, PcaFindings),
        warnings=sizes.fewer_components_warnings(options.components, len(found.eigenvalues), rank),
        rank=rank,
        contributions=found.eigenvectors**2,
    )


def _check_size(table: Observations, components: int) -> None:
    cells = _cells_per_component(table) * components
    sizes.check_cells(cells, "The result", "Ask for fewer `components`.")


def _cells_per_component(table: Observations) -> int:
    count, width = table.rows.shape
    return 2 * count + 4 * width


KIND = Kind(
    name="pca",
    summary="Principal components of a cohort of curves, or of the rows of matrix series",
    options=PcaOptions,
    findings=PcaFindings,
    check=check,
    run=run,
)
