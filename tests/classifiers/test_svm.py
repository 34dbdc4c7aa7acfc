import numpy as np

from harken.classifiers.vector_kernels import StatisticsSvm


def test_inner_cross_validation_picks_a_narrow_kernel_for_fine_stripes():
    class Choosy(StatisticsSvm):
        gammas = (0.01, 100.0)

    values = np.arange(60)
    assert Choosy().fit([np.float32([[value]]) for value in values], values // 10 % 2).gamma_ == 100
