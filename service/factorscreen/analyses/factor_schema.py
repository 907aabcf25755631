"""The options and findings of `factor`."""

from typing import Annotated, Any

from pydantic import Field

from factorscreen.analyses.kind import Selection
from factorscreen.analyses.new_data import stored_too_early
from factorscreen.analyses.observations import ObservationFindings
from factorscreen.arrays import Floats
from factorscreen.errors import Refusal
from factorscreen.limits import MAX_VARIABLES
from factorscreen.methods.extraction import Extraction
from factorscreen.methods.factor.diagnostics import ChiSquareTest
from factorscreen.methods.factor.rotation import Rotation, ScoreMethod
from factorscreen.schema import Matrix, Result, Vector, axes
from factorscreen.series.inputs import DataLike

MAX_FACTORS = 100


class FactorOptions(Selection):
    correlation: (
        Annotated[list[list[float]], Field(min_length=2, max_length=MAX_VARIABLES)] | None
    ) = None
    """A correlation matrix, in place of a dataset. `variables` then names its rows."""
    observations: Annotated[int, Field(ge=2, le=10**12)] | None = None
    """Only for a matrix, in `correlation` or as the dataset: how many observations it is from."""
    factors: Annotated[int, Field(ge=1, le=MAX_FACTORS)] | None = None
    """How many factors to extract. By default, as many as parallel analysis finds."""
    extraction: Extraction = "principal_axis"
    """How the loadings are estimated."""
    rotation: Rotation = "none"
    """`varimax` keeps the factors uncorrelated; `promax` and `oblimin` let them correlate."""


class ParallelAnalysis(Result):
    factors: int
    """How many leading eigenvalues exceed their thresholds."""
    reduced: bool
    """Whether squared multiple correlations stood on the diagonal, in place of ones."""
    eigenvalues: Vector = axes("factor")
    """Those of the data."""
    thresholds: Vector = axes("factor")
    """The 95th percentiles of those of uncorrelated normal data of the same size."""


class SamplingAdequacy(Result):
    overall: float | None
    """From 0 to 1. Under 0.5, the variables share too little for common factors."""
    variables: Vector = axes("variable")
    """The same for each variable."""


class FactorFindings(ObservationFindings):
    observations: int
    """How many observations the correlations come from."""
    factors: int
    """How many factors were extracted."""
    loadings: Matrix = axes("variable", "factor")
    """After the rotation; for promax and oblimin, the pattern."""
    structure: Matrix = axes("variable", "factor")
    """The correlations of variables with factors: the loadings, unless the factors correlate."""
    factor_correlations: Matrix = axes("factor", "factor")
    """The identity, except under promax and oblimin."""
    rotation_matrix: Matrix = axes("factor", "factor")
    """The unrotated loadings times this are `loadings`."""
    communalities: Vector = axes("variable")
    """The share of each variable's variance that the factors explain."""
    uniquenesses: Vector = axes("variable")
    """One less the communalities."""
    explained: Vector = axes("factor")
    """Each factor's share of the total variance."""
    scree: Vector = axes("component")
    """The eigenvalues of the correlation matrix."""
    parallel_analysis: ParallelAnalysis | None
    """How the count was chosen; null where `factors` was given."""
    kmo: SamplingAdequacy | None
    """Kaiser, Meyer and Olkin's measure; null where the matrix is singular."""
    bartlett: ChiSquareTest | None
    """The test that the variables are uncorrelated; null where the matrix is singular."""
    goodness_of_fit: ChiSquareTest | None
    """For maximum likelihood, the test that so many factors are enough."""
    score_method: ScoreMethod
    """`regression`, unless the matrix is too near singular for it."""
    score_weights: Matrix = axes("variable", "factor")
    """Standardised observations times these are factor scores."""
    scores: Matrix | None = axes("observation", "factor")
    """Null where only a correlation matrix was given."""
    means: Vector | None = axes("variable", default=None)
    """What was subtracted from each variable; null where only a correlation matrix was given."""
    scales: Vector | None = axes("variable", default=None)
    """The standard deviations that each was then divided by; null likewise."""

    _printed = ("explained",)

    def transform(self, new: DataLike, **fields: Any) -> Floats:
        """The scores of new observations. Keywords describe the data, as for `read`."""
        if self.scores is None:
            raise Refusal(
                "cannot_transform",
                "A `correlation` matrix gives no means or standard deviations. Analyse the data "
                "themselves, or multiply standardised observations by `score_weights`.",
            )
        if self.means is None or self.scales is None:
            raise stored_too_early("`means` and `scales`")
        return (self._new_rows(new, fields) - self.means) / self.scales @ self.score_weights
