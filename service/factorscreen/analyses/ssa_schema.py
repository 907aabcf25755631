"""The options and findings of `ssa`."""

from typing import Annotated, Literal

from pydantic import Field

from factorscreen.analyses.even_times import EvenTimesOptions
from factorscreen.analyses.findings import Findings
from factorscreen.limits import MAX_LENGTH
from factorscreen.schema import Cube, IntMatrix, Matrix, Vector, axes

MAX_COMPONENTS = 2_000

Component = Annotated[int, Field(ge=1, le=MAX_COMPONENTS)]
Group = Annotated[list[Component], Field(min_length=1, max_length=MAX_COMPONENTS)]


class SsaOptions(EvenTimesOptions):
    window: Annotated[int, Field(ge=2, le=MAX_LENGTH)] | None = None
    """The window L, in samples; by default half the length."""
    components: Component | None = None
    """How many to compute. By default all where that is cheap, else 20 or what `groups` needs."""
    groups: Annotated[list[Group], Field(min_length=1, max_length=MAX_COMPONENTS)] | None = None
    """The components to add up in each reconstruction. Left out, all are grouped automatically."""
    difference: Annotated[int, Field(ge=0, le=10)] = 0
    """Analyse the differences of this order. All results but `level_forecast` are then of those."""
    forecast: Annotated[int, Field(ge=0, le=1_000_000)] = 0
    """How many steps to forecast, from all the grouped components together."""
    forecast_method: Literal["recurrent", "vector"] = "recurrent"
    """Continue the reconstruction by its recurrence, or the lagged vectors inside their space."""
    fill_gaps: bool = False
    """Fill missing values from the grouped components. Otherwise they are refused."""
    surrogates: Annotated[int, Field(ge=19, le=9_999)] | None = None
    """Test the components against this many series of AR(1) noise; 199 is usual."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    """The seed of the surrogates."""


class SsaFindings(Findings):
    variables: list[str]
    """The channels: the variables of a single series, or else the series."""
    times: Vector = axes("time")
    """The times of what was analysed. A difference has the time of its last sample."""
    values: Matrix = axes("time", "variable")
    """What was analysed: differenced and with its gaps filled, if that was asked."""
    filled_count: int
    """How many of `values` were filled."""
    filled: IntMatrix | None = axes("time", "variable", default=None)
    """1 where `values` was filled, and 0 where it was observed; null without gaps."""
    window: int
    """The window given or chosen."""
    singular_values: Vector = axes("component")
    """σ of the trajectory matrix, which is not centred."""
    eigenvalues: Vector = axes("component")
    """σ²/K, those of the lagged covariance; K is the length − window + 1."""
    explained: Vector = axes("component")
    """Each component's share of the trajectory matrix's sum of squares."""
    eigenvectors: Matrix = axes("lag", "component")
    """The temporal components: the left singular vectors."""
    principal_components: Cube | None = axes("position", "variable", "component")
    """Each window projected on the eigenvectors; null if that is over 2,000,000 numbers."""
    periods: Vector = axes("component")
    """Each eigenvector's dominant period, in samples; null for a trend."""
    w_correlation: Matrix = axes("component", "component")
    """Signed. Components that are near ±1 belong in one group."""
    groups: list[list[int]]
    """The components of each reconstruction, as given or found."""
    reconstructions: Cube = axes("group", "time", "variable")
    """Each group's part of `values`."""
    combined: Matrix | None = axes("time", "variable", default=None)
    """Where groups overlap: all their components, each once. Otherwise that is the groups' sum."""
    forecast: Matrix | None = axes("forecast_time", "variable", default=None)
    """The continuation of `values`, from the grouped components."""
    level_forecast: Matrix | None = axes("forecast_time", "variable", default=None)
    """With `difference`: the forecast added up from the last observed levels."""
    forecast_times: Vector | None = axes("forecast_time", default=None)
    """The times of the forecast, at the mean step."""
    p_values: Vector | None = axes("component", default=None)
    """With `surrogates`: the chance that AR(1) noise has any component that stands out as far."""
    noise_ratios: Vector | None = axes("component", default=None)
    """With `surrogates`: each component's variance over that of the AR(1) noise along it."""
    noise_autocorrelations: Vector | None = axes("variable", default=None)
    """With `surrogates`: the coefficient of the AR(1) noise."""

    _printed = ("singular_values", "explained", "periods")
