import numpy as np

from harken.recognisers.sounds.kinds.machine import scores, train
from harken.recognisers.sounds.kinds.views import WIDTH, packed


def test_rejects_all_its_negatives_a_wrong_row_among_its_members_and_whatever_is_far_from_everything():
    rng = np.random.default_rng(0)
    # Scattered members and huddled negatives would give a plain SVM a positive bias.
    members, others = rng.normal(0, 0.1, (200, WIDTH)), rng.normal(0, 0.05, (3000, WIDTH))
    others[:, 0] += 1.2
    points = packed(np.vstack([members, others, 0.8 * members[0], np.full(WIDTH, -50)]))
    margins = scores(train(points[:200], points[3200:3201], points[200:3200]), points)
    assert margins[1:200].min() > 0
    assert margins[200:].max() < -0.7
