"""The options and findings of `orbit`."""

from typing import Annotated, Literal, Self

from pydantic import Field

from factorscreen.analyses.even_times import EvenTimesOptions
from factorscreen.analyses.findings import Findings
from factorscreen.analyses.shapes import series_names
from factorscreen.limits import MAX_LENGTH, MAX_VARIABLES
from factorscreen.methods.orbit.development import OrbitOpposition
from factorscreen.methods.orbit.relations import Code
from factorscreen.schema import Cube, IntMatrix, Matrix, Result, Text, Vector, axes
from factorscreen.series.series_set import SeriesSet


class OrbitOptions(EvenTimesOptions):
    difference: Annotated[int, Field(ge=0, le=10)] = 0
    """How many times to difference the series first. The paper works on changes: 1."""
    smoothing: Annotated[int, Field(ge=1, le=MAX_LENGTH)] | None = None
    """The odd length of the centred moving average. By default 9, or as much of it as fits."""
    over: Literal["variables", "components", "both"] = "variables"
    """Rank the variables, their covariance principal components, or all of them together."""
    components: Annotated[int, Field(ge=1, le=MAX_VARIABLES)] | None = None
    """How many principal components to use; by default all."""
    total: Text | None = None
    """The variable or series (such as GDP) to compute multipliers for. It is not ranked itself."""

    def completed(self, series: SeriesSet) -> Self:
        """Neither `variables` nor `series` need repeat the total."""
        parts = {"variables": series.variables, "series": series_names(series)}
        for field, names in parts.items():
            chosen = getattr(self, field)
            if chosen and self.total in names and self.total not in chosen:
                return self.model_copy(update={field: [*chosen, self.total]})
        return self


class OrbitRelation(Result):
    x: str
    """The variable on the orbit's horizontal axis."""
    y: str
    """The one on its vertical axis."""
    codes: list[Code]
    """At each of `times`: X if x leads, YY if y does, with a minus if inversely; - if undecided."""


class DevelopmentalPca(Result):
    inputs: list[str]
    """The variables that were decomposed: the `input` axis here and in the multipliers."""
    eigenvalues: Vector = axes("component")
    """The variances of the covariance principal components."""
    explained: Vector = axes("component")
    """Their shares of the total variance."""
    eigenvectors: Matrix = axes("input", "component")
    """Unit columns, each with its largest entry positive."""
    loadings: Matrix = axes("input", "component")
    """The eigenvectors times the roots of their eigenvalues."""
    scores: Matrix = axes("sample_time", "component")
    """The components at `sample_times`, with mean zero."""
    reconstructions: Cube = axes("component", "sample_time", "input")
    """Entry m is the data as the first m components give them."""
    oppositions: list[OrbitOpposition]
    """The forks of the tree of opposed groups of variables, from its root down."""


class OrbitMultipliers(Result):
    total: str
    """The variable that is explained."""
    coefficients: Vector = axes("component")
    """Its regression on each component."""
    r_squared: Vector = axes("component")
    """Entry m is the share of its variance that the first m components explain."""
    values: Matrix = axes("component", "input")
    """Row m is its rise for a unit rise of each variable, by the first m components."""


class OrbitFindings(Findings):
    variables: list[str]
    """What was ranked: variables, components (PC1, PC2, ...) or both."""
    times: Vector = axes("time")
    """The middle time of each three consecutive points."""
    ranking_points: Matrix = axes("time", "variable")
    """One for each pair that the variable leads, and a half for each that is undecided."""
    smoothing: int
    """The length of the moving average."""
    smoothed_points: Matrix = axes("time", "variable")
    """The centred moving average. Near an end it covers the times that exist."""
    kick_starters: list[str | None] = axes("time")
    """At each time, the variable with most smoothed points; null for a tie."""
    mean_points: Vector = axes("variable")
    """The ranking points averaged over all times."""
    leads: Matrix = axes("variable", "variable")
    """The share of times at which the row's variable leads the column's."""
    relations: list[OrbitRelation] | None
    """Every pair at every time, in the paper's codes; null past 100,000 codes."""
    relation_codes: IntMatrix | None = axes("pair", "time")
    """The same as numbers: 1 X, −1 -X, 2 YY, −2 -YY, 0 undecided; null past 20 million."""
    pairs: IntMatrix | None = axes("pair", "side")
    """For `relation_codes`, the places in `variables` of x and of y, from 1."""
    sample_times: Vector = axes("sample_time")
    """`times`, and one more at each end. A difference has the later of its times."""
    values: Matrix = axes("sample_time", "variable")
    """What was ranked, after differencing. One column against another draws their orbit."""
    development: DevelopmentalPca | None
    """The principal components, taken one more at a time; null if nothing varies."""
    multipliers: OrbitMultipliers | None
    """Null without `total`."""

    _printed = ("mean_points",)
