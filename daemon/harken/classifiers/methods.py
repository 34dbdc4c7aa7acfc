"""Every method, by the name that users give it."""

from harken.classifiers.bag_of_words import BagOfWords
from harken.classifiers.base import SequenceClassifier
from harken.classifiers.dtw_kernels import DtakSvm, GdtwSvm, PolyDtwSvm
from harken.classifiers.embedding import Embedding
from harken.classifiers.fusion import Fusion
from harken.classifiers.hmm import Hmm
from harken.classifiers.mixtures import Gmm
from harken.classifiers.relative import HausdorffDtw, MinDtw, PlaneDtw
from harken.classifiers.score_kernels import FisherSvm, LikelihoodRatioSvm
from harken.classifiers.vector_kernels import OuterProductSvm, StatisticsSvm
from harken.errors import HarkenError

EMBEDDINGS: dict[str, type[Embedding]] = {
    "min-dtw": MinDtw,
    "hausdorff-dtw": HausdorffDtw,
    "2d-dtw": PlaneDtw,
    "bag-of-words": BagOfWords,
    "hmm": Hmm,
}
METHODS: dict[str, type[SequenceClassifier]] = {
    **EMBEDDINGS,
    "fisher": FisherSvm,
    "likelihood-ratio": LikelihoodRatioSvm,
    "outer-product": OuterProductSvm,
    "gdtw": GdtwSvm,
    "dtak": DtakSvm,
    "poly-dtw": PolyDtwSvm,
    "svm-stat": StatisticsSvm,
    "gmm": Gmm,
    "fusion": Fusion,
}


def check_method(name: str) -> str:
    if name not in METHODS:
        raise HarkenError(f"there is no method {name!r}: choose from {', '.join(METHODS)}")
    return name


def make(name: str, *, reference: object = None, raw: bool = False) -> SequenceClassifier:
    """The options are those of `Embedding`. The other methods have no use for them."""
    return EMBEDDINGS[name](reference=reference, raw=raw) if name in EMBEDDINGS else METHODS[check_method(name)]()
