"""Stage 3 of compiling: what recordings add to the spelling.

Takes of a word are a way of saying it. So are those words of a right clip that the spelling fits badly. A wrong clip
gives the sound that passed for one word, and a later match is refused if it is nearer to that than to the word.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from harken.arrays import Floats
from harken.features.frontend import weighting
from harken.features.outputs import SAID_DIMENSIONS
from harken.model.catalogue import Entry
from harken.model.compiled import Array
from harken.recognisers.commands import templates, trimming
from harken.recognisers.contract import Recordings
from harken.recognisers.sentences import lexicon, speller, tuning
from harken.recognisers.sentences.assembly import assemble
from harken.recognisers.sentences.baseline import baselines, typical_states
from harken.recognisers.sentences.compiled import Listing, Refusal
from harken.recognisers.sentences.graph import graph_of
from harken.recognisers.sentences.parsing import Spoken, parse
from harken.recognisers.sentences.refusing import preference
from harken.recognisers.sentences.search import Rules, Search
from harken.recognisers.sentences.wording import Wording, recorded_words

_ENDLESS = 1e6


def recorded_ways(recordings: Recordings, wording: Wording) -> dict[str, list[Floats]]:
    """By each word's key."""
    catalogue, said = recordings.catalogue, weighting("encoder")
    ways: dict[str, list[Floats]] = defaultdict(list)
    for key, label in recorded_words(catalogue).items():
        takes = _trimmed(recordings, catalogue.entries[label])
        for group in templates.group(takes, said):
            ways[key].append(_pieces(templates.average([takes[n] for n in group], said)[1:-1]))
    misfits: dict[str, list[tuple[float, Floats]]] = defaultdict(list)
    for label, entry in catalogue.of_kind("typed").items():
        if entry.takes:
            listing = assemble(wording, ways, only=label)
            for take in _trimmed(recordings, entry):
                for spoken, fit, frames in _forced(listing, take.command):
                    misfits[lexicon.key(spoken.word.text)].append((fit, frames))
    for key, found in sorted(misfits.items()):
        worst = sorted(found, key=lambda one: one[0])[: tuning.MOST_TAUGHT_WAYS]
        ways[key] += [_pieces(frames) for fit, frames in worst if fit < tuning.TAUGHT_BELOW_FIT]
    return ways


def refusals(recordings: Recordings, listing: Listing) -> list[Refusal]:
    made = []
    for label in recordings.catalogue.typed_labels():
        entry = recordings.catalogue.entries[label]
        if not entry.wrong:
            continue
        right = [
            word
            for take in _trimmed(recordings, entry)
            for words in _heard(listing, label, take.frames)
            for word in words
        ]
        for clip in sorted(entry.wrong, key=lambda clip: clip.id):
            for words in _heard(listing, label, trimming.untrimmed(recordings.samples(clip), "encoder").frames):
                made += _refusal(label, words, right)
    return made


_Word = tuple[str, Floats, Floats]  # its key, its frames, and the vectors that they were matched to


def _refusal(label: str, words: list[_Word], right: list[_Word]) -> list[Refusal]:
    """For the word that gains most from being something else. None, if it would also refuse a right clip."""
    choices = []
    for key, frames, vectors in words:
        template = _as_spelt(frames)
        gain = preference(template, frames, vectors)
        spared = max((preference(template, *other) for name, *other in right if name == key), default=0.0)
        limit = max(tuning.REFUSED_SHARE * gain, spared + tuning.SPARED_GAIN)
        choices.append((gain - limit, Refusal(label, key, Array.of(template), limit)))
    room, best = max(choices, key=lambda choice: choice[0])
    return [best] if room > 0 else []


def _trimmed(recordings: Recordings, entry: Entry) -> list[trimming.Spoken]:
    return [trimming.trim(recordings.samples(take), "encoder") for take in sorted(entry.takes, key=lambda t: t.id)]


def _heard(listing: Listing, label: str, frames: Floats) -> Iterator[list[_Word]]:
    """The words of each of the label's sentences that the listener would find."""
    graph = graph_of(listing)
    search = Search(graph)
    for found in search.push(0, frames, baselines(frames)) + search.settle(len(frames)):
        if (parsed := parse(found, graph, listing)).label == label:
            said, vectors = frames[found.start : found.stop], graph.vectors[graph.states["vector"][found.states]]
            yield [(lexicon.key(word.text), said[span], vectors[span]) for word, span in parsed.words]


def _forced(listing: Listing, frames: Floats) -> Iterator[tuple[Spoken, float, Floats]]:
    """The words of the sentence that best explains all the frames, however badly, each with its fit and its frames."""
    graph, generous = graph_of(listing), baselines(frames) - np.array([1, -1, 0], np.float32) * tuning.FORCING_GAIN
    search = Search(graph, Rules(-_ENDLESS, _ENDLESS, -_ENDLESS, _ENDLESS, _ENDLESS))
    for found in search.push(0, frames, generous) + search.settle(len(frames)):
        for spoken in parse(found, graph, listing).words:
            fit = found.gains[spoken.frames].mean() - tuning.FORCING_GAIN - tuning.SEARCH_ALLOWANCE
            if spoken.frames.stop - spoken.frames.start >= tuning.SHORTEST_TAUGHT_FRAMES:
                yield spoken, float(fit), frames[found.start : found.stop][spoken.frames]


def _as_spelt(frames: Floats) -> Floats:
    """Each frame as a blend of the states that it resembles, so that it scores as the speller's vectors do."""
    logits = frames[:, :SAID_DIMENSIONS] @ typical_states().T
    blends = np.exp(tuning.BLEND_SHARPNESS * (logits - logits.max(axis=1, keepdims=True))) @ typical_states()
    return np.asarray(blends * speller.LOGIT_SCALE / np.linalg.norm(blends, axis=1, keepdims=True), np.float32)


def _pieces(frames: Floats) -> Floats:
    """As the units of a word: (pieces, PLACES, dimensions)."""
    count = max(round(len(frames) / tuning.PIECE_FRAMES), 1) * speller.PLACES
    rows = np.linspace(0, len(frames) - 1, count).round().astype(int)
    return np.asarray(_as_spelt(frames[rows]) / speller.LOGIT_SCALE, np.float32).reshape(
        -1, speller.PLACES, SAID_DIMENSIONS
    )
