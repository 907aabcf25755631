import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from benchmarks.studies.lagged_clustering import DESIGNS, adjusted_rand, agreement, simulate
from factorscreen.methods.lagged_pca import clustering
from factorscreen.methods.lagged_pca.clustering import moment_features, ward_clusters


def blobs(count, size=60):
    truth = np.arange(size) % count
    return np.random.default_rng(count).normal(size=(size, 12)) + 12 * np.eye(12)[truth], truth + 1


@pytest.mark.parametrize("count", [2, 3, 7])
def test_the_count_is_found_even_far_from_zero(count):
    features, truth = blobs(count)
    assert ward_clusters(features + 1e12).members.tolist() == truth.tolist()


def test_a_given_count_cuts_wards_tree():
    features = np.random.default_rng(0).normal(size=(40, 5))
    expected = fcluster(linkage(features, "ward"), 6, "maxclust")
    assert adjusted_rand(ward_clusters(features, 6).members, expected) == pytest.approx(1)


def test_the_silhouette_by_hand():
    found = ward_clusters(np.array([[0.0], [1], [5]]), 2)
    assert found.silhouette == pytest.approx((4 / 5 + 3 / 4 + 0) / 3)


def test_ties_and_tiny_sets():
    assert ward_clusters(np.ones((5, 3))).members.tolist() == [1] * 5
    assert ward_clusters(np.eye(5), 3).members.max() == 3
    assert ward_clusters(np.eye(2)).members.tolist() == [1, 1]
    assert ward_clusters(np.eye(2), 2).members.tolist() == [1, 2]


def test_series_past_the_sample_join_the_nearest_cluster(monkeypatch):
    monkeypatch.setattr(clustering, "MOST_LINKED", 50)
    features, truth = blobs(3, 400)
    assert ward_clusters(features).members.tolist() == truth.tolist()


def test_moments_tell_apart_series_that_differ_only_in_their_dynamics():
    noise, signs = np.random.default_rng(0).normal(size=(10, 201, 2)), np.tile([1, -1], 5)
    scores = noise[:, 1:] + signs[:, None, None] * noise[:, :-1]
    assert ward_clusters(moment_features(scores, 1)).members.tolist() == [1, 2] * 5


@pytest.mark.parametrize("design", DESIGNS)
def test_the_papers_designs_are_clustered_where_the_classes_have_intercepts(design):
    rng = np.random.default_rng(0)
    runs = [simulate(rng, design, 100, joint=False, intercept_size=3) for _ in range(10)]
    assert np.mean([agreement(*run, clusters=4) for run in runs]) > 0.8
