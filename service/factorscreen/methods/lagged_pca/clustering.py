"""Ward's clusters of series, with the count chosen by the mean silhouette."""

from dataclasses import dataclass

import numpy as np
import scipy

from factorscreen.arrays import Floats, Ints
from factorscreen.methods.centring import centre

MOST_CHOSEN = 20
MOST_LINKED = 4_000
"""Ward's method needs all distances. Past this many series it gets a seeded sample."""


@dataclass(frozen=True)
class Clusters:
    members: Ints
    """Each series' cluster, numbered from 1 in order of appearance."""
    silhouette: float | None
    """From −1 to 1: how much nearer a series is to its own cluster than to the next."""


def path_features(scores: Floats) -> Floats:
    """Series are near where their component series are near at each time."""
    return scores.reshape(len(scores), -1)


def moment_features(scores: Floats, lag: int) -> Floats:
    """Series are near where their components have like means, spreads and lagged covariances.

    With C the covariance, these are the mean, C^½ and C^−½·Γ(lag): all in the scores' own unit.
    """
    length = scores.shape[1]
    centred, means = centre(scores.transpose(1, 0, 2))
    # With centred = U·S·Vᵀ, the whitened series is U·Vᵀ·√T.
    left, sizes, right = np.linalg.svd(centred.transpose(1, 0, 2), full_matrices=False)
    whitened = (left * (sizes > 1e-12 * sizes[:, :1])[:, None]) @ right / np.sqrt(length)
    products = [
        whitened[:, : length - k].mT @ centred[k:].transpose(1, 0, 2) for k in (0, max(lag, 1))
    ]
    return np.hstack([means, *map(path_features, products)])


def ward_clusters(features: Floats, count: int | None = None) -> Clusters:
    """Cluster the rows of `features` into `count` groups, or into as many as fit them best."""
    features, _ = centre(features)
    sample = features
    if len(features) > MOST_LINKED:
        sample = np.random.default_rng(0).choice(features, MOST_LINKED, replace=False)
    counts = [count] if count else range(2, min(MOST_CHOSEN, len(sample) - 1) + 1)
    if count == 1 or not counts or not (count or sample.any()):
        return Clusters(np.ones(len(features), np.int64), None)

    distances = _distances(sample)
    tree = scipy.cluster.hierarchy.linkage(
        scipy.spatial.distance.squareform(distances, checks=False), "ward"
    )
    tree[:, 2] = np.arange(len(tree))  # with no tie in height, a cut gives just the count asked
    cuts = [
        scipy.cluster.hierarchy.fcluster(tree, k, "maxclust").astype(np.int64) - 1 for k in counts
    ]
    silhouettes = [_silhouette(distances, cut) for cut in cuts]
    members = cuts[int(np.argmax(silhouettes))]
    if sample is not features:
        members = _nearest(features, sample, members)
    _, firsts, members = np.unique(members, return_index=True, return_inverse=True)
    return Clusters(firsts.argsort().argsort()[members] + 1, max(silhouettes))


def _distances(rows: Floats) -> Floats:
    squares = rows @ rows.T
    norms = np.diag(squares).copy()
    squares *= -2
    squares += norms
    squares += norms[:, None]
    # Rounding can leave the square of a zero distance just below zero.
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def _silhouette(distances: Floats, members: Ints) -> float:
    rows, sizes = np.arange(len(members)), np.bincount(members)
    sums = distances @ np.eye(len(sizes))[members]
    own = sums[rows, members] / np.maximum(sizes[members] - 1, 1)
    sums[rows, members] = np.inf
    other = (sums / sizes).min(axis=1)
    larger = np.maximum(own, other)
    counted = (sizes[members] > 1) & (larger > 0)  # a series alone in its cluster scores 0
    return float(((other - own)[counted] / larger[counted]).sum() / len(members))


def _nearest(features: Floats, sample: Floats, members: Ints) -> Ints:
    centres = np.array([sample[members == k].mean(axis=0) for k in range(members.max() + 1)])
    return (features @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)
