import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm

from harken.recognisers.sounds.kinds import shipped
from harken.recognisers.sounds.kinds.network import Network
from harken.recognisers.sounds.kinds.views import fisher_score
from harken.recognisers.sounds.kinds.windows import Window, windows_of
from naive_sequences import in_room, knocks


def test_the_fisher_score_is_the_gradient_of_the_log_likelihood():
    rng, views = np.random.default_rng(0), shipped.views().projections
    window = list(windows_of([in_room(rng, 4, knocks(rng), 2)]))[-1]
    frames = np.float64(window.frames @ views.to_frame)[:, None]

    def likelihood(change):
        """The parameters move in units of their Fisher information."""
        shift, stretch = change.reshape(2, *views.means.shape)
        logs = norm.logpdf(frames, views.means + shift * views.deviations, views.deviations * np.exp(stretch / 2**0.5))
        return window.weights @ logsumexp(logs.sum(axis=2) + np.log(views.priors), axis=1)

    gradient = np.array([likelihood(step) - likelihood(-step) for step in 1e-4 * np.eye(2 * views.means.size)])
    score = fisher_score(window, views.to_frame, views.means, views.deviations, views.priors)
    np.testing.assert_allclose(score * abs(score), gradient / abs(gradient).sum(), atol=1e-5)


def test_the_network_equals_its_twin_in_torch():
    with np.load(shipped.NETWORK) as file:
        rows, expected, network = np.float32(file["check_window"]), file["check_outputs"], Network(file)
    outputs = np.append(*network(Window(None, rows[:, :-1], rows[:, -1], 0, 0, 0, 0)))
    np.testing.assert_allclose(outputs, expected, atol=1e-4, rtol=1e-4)
