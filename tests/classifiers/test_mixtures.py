import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

from harken.classifiers.mixtures import Mixture


def log_likelihood(parameters, gaussians, frames):
    logits, (means, variances) = parameters[:gaussians], parameters[gaussians:].reshape(2, gaussians, -1)
    parts = zip(softmax(logits), means, variances, strict=True)
    return np.log(
        sum(weight * multivariate_normal(mean, variance).pdf(frames) for weight, mean, variance in parts)
    ).mean()


@pytest.mark.parametrize("gaussians", [1, 3])
def test_the_fisher_score_is_the_numerical_gradient(gaussians):
    rng = np.random.default_rng(gaussians)
    logits, means, frames = rng.normal(size=gaussians), rng.normal(size=(gaussians, 3)), rng.normal(size=(11, 3))
    mixture = Mixture(softmax(logits), means, rng.uniform(0.5, 2, means.shape))
    at = np.concatenate([logits, means.ravel(), mixture.variances.ravel()])
    assert mixture.log_likelihood(frames) == pytest.approx(log_likelihood(at, gaussians, frames))
    slopes = [
        (log_likelihood(at + step, gaussians, frames) - log_likelihood(at - step, gaussians, frames)) / 2e-5
        for step in 1e-5 * np.eye(len(at))
    ]
    np.testing.assert_allclose(mixture.fisher_score(frames), slopes, atol=1e-7)
