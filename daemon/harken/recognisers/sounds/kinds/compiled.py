"""What the model file holds of kinds."""

from msgspec import Struct

from harken.model.compiled import Array, Number


class Svm(Struct):
    vectors: Array  # (vectors, the view's width), as `views.packed` stores points
    weights: Array
    bias: Number


class Kind(Struct):
    inputs: str  # a hash of all that it was trained on
    svms: list[Svm]  # one for each view
    rival: Svm  # finds the shipped sounds that are most like it, and its wrong clips, in the learnt view
    centre: Array  # the direction of its mean point in that view
    speechiness: Number  # that few of its own windows exceed
    restrike_db: Number  # of the clip that strikes again the most
    tail: tuple[Number, Number, Number]  # of its scores by chance
    level: Number  # dBFS, of its usual clip


class Points(Struct):
    packed: Array
    restrike_db: int = 0  # if they are of clips: the usual one of that which strikes again the most


class Machines(Struct):
    kinds: list[Kind] = []  # in the order of their labels
    points: dict[str, Points] = {}  # of the user's recordings, by a hash of their ids and use, so none is heard twice
