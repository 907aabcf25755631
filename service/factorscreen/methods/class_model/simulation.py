"""New curves from a fitted model."""

import numpy as np

from factorscreen.arrays import Floats
from factorscreen.methods.class_model.model import ClassModel


def simulate_curves(model: ClassModel, count: int, rng: np.random.Generator) -> Floats:
    """Normal curves with the cohort's means, rms deviations and leading correlations.

    They are drawn along all the stored axes, not the factors alone, because individual factors
    are correlated in time. What the axes leave of a point's variance is independent noise.
    """
    fitted = model.profile.curves
    shapes = np.ascontiguousarray(fitted.axes) * np.sqrt(fitted.eigenvalues)
    rest = np.sqrt(np.maximum(1 - np.square(shapes).sum(axis=1), 0))
    curves = rng.standard_normal((count, shapes.shape[1])) @ shapes.T
    curves += rest * rng.standard_normal(curves.shape)
    return fitted.means + fitted.rms * curves
