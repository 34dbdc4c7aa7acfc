import numpy as np

from harken.classifiers.bag_of_words import BagOfWords


def test_the_silhouette_finds_the_clusters_and_order_is_ignored():
    rng = np.random.default_rng(0)
    items = [np.float32(10 * np.eye(4)[rng.integers(4, size=20)] + rng.normal(0, 0.1, (20, 4))) for _ in range(6)]
    model = BagOfWords(reference="a", raw=True).fit(items, ["a"] * 6)
    assert len(model.words_) == 4
    shares = np.array([np.bincount(x.argmax(axis=1), minlength=4) / 20 for x in items])
    expected = np.linalg.norm(shares - shares.mean(axis=0), axis=1)
    np.testing.assert_allclose(model.transform([x[::-1] for x in items])[:, 0], expected)
