"""Dynamic time warping in numba.

The cost of a stream frame x against a template frame t is 1 - x.t. A template frame is a mean of stream frames,
scaled so that no cost is negative: this is the mean cosine distance to the frames that were averaged. A path gives each
template frame exactly one stream frame, and moves at between half and twice the template's pace. Its distance is its
mean cost.
"""

import numpy as np

FAR = np.float32(1e9)  # the cost of what cannot be reached; finite, so that sums of it stay numbers
