"""PCA with scores beside scikit-learn, by the solver it picks and by its exact one."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.decomposition import PCA

import factorscreen as fs
from benchmarks.speed.timing import Row, compare
from factorscreen.methods.pca import principal_components

SHAPES = [(544, 155), (5_440, 155), (54_400, 155), (155, 5_440)]


def rows(rng: np.random.Generator) -> Iterator[Row]:
    for count, width in SHAPES:
        data = rng.standard_normal((count, 5)) @ rng.standard_normal((5, width))
        data += rng.standard_normal((count, width))
        # The default solver for tall data neither centres first nor guards small eigenvalues.
        for solver in ("auto", "full"):
            yield compare(
                f"PCA with all scores, {count:,} × {width:,}",
                partial(principal_components, data),
                f"scikit-learn, solver {solver}",
                partial(PCA(svd_solver=solver).fit_transform, data),
            )
        whole = f"The whole PCA, with checks and contributions, {count:,} × {width:,}"
        yield compare(whole, partial(fs.pca, data, layout="wide"))
