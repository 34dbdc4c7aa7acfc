"""Matches for the verifier to learn from, which the real search finds in what the shipped encoder hears.

A run of words from the reel is sought as its text has it, with one word changed, and as words that were not said.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from harken.arrays import Floats, Ints
from harken.features.frontend import hear
from harken.recognisers.sentences import speller, tuning
from harken.recognisers.sentences.baseline import ZERO, baselines
from harken.recognisers.sentences.graph import STATE, Graph
from harken.recognisers.sentences.network import HESITATION, NONE
from harken.recognisers.sentences.search import Found, Rules, Search
from harken.recognisers.sentences.speller import ANY_NEIGHBOUR, PAUSE, PLACES, SILENCE
from harken.recognisers.sentences.verifier import Description, Stretch, describe
from recipe import mixer as mixing
from recipe.alignment import UNKNOWN, Labels
from recipe.mixer import Mixer
from recipe.surroundings import MIX_FRAMES

_WORDS_IN_A_RUN = (1, 1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 8, 10, 10, 12)
_SCRIPT_FRAMES = (180, 200, 200, 216, 240)
_HARSHNESSES = (0.5, 1.0, 1.6)
_NOISE_SHARE = 0.2  # of mixes
_HESITATION_SHARE = 0.08  # of the gaps between words
_MOST_CHANGES = 4  # that are tried in one run
_MOST_CHANCE_WORDS = 6
_SPLICES = ((0, 2), (2, 0), (1, 2), (2, 1), (2, 2), (2, 2), (3, 2), (3, 3))  # phonemes that are cut, and added
_SLACK_FRAMES = 10  # by which a match may pass each end of its run
_RULES = Rules(least_score=8, longest_fall=35, lowest_score=-12, end_margin=1e6, crowd_tokens=1500)

Word = tuple[int, ...]  # its phonemes
_UNASKED = np.nan


class Example(NamedTuple):
    """Each answer is 1, 0, or NaN where it is not asked."""

    match: Description
    said: float
    is_apart: float
    sound: Sequence[float]  # for each word. Of those with 0, at least one is wrong.


def _chance(match: Description, words: int) -> Example:
    return Example(match, 0, _UNASKED, [_UNASKED] * words)


def _changed(match: Description, words: int, wrong: int) -> Example:
    """The misfit may show in a neighbour of the wrong word."""
    return Example(match, _UNASKED, _UNASKED, [abs(n - wrong) > 1 for n in range(words)])


class _Run(NamedTuple):
    words: range  # numbers in the lexicon
    starts: Ints  # of each, in the script
    stops: Ints
    is_apart: bool


class _Lexicon:
    """Every word of the reel whose phonemes are known, in order."""

    def __init__(self, mixer: Mixer, labels: Labels) -> None:
        reel, is_new = mixer.reel, np.diff(labels.word, prepend=UNKNOWN) != 0
        edges = np.append(np.flatnonzero(is_new), len(is_new))
        known = labels.word[edges[:-1]] != UNKNOWN
        self.starts, self.stops = edges[:-1][known], edges[1:][known]
        firsts = np.flatnonzero(is_new | (np.diff(labels.place, prepend=0) < 0))
        phonemes, bounds = labels.phoneme[firsts].tolist(), np.searchsorted(firsts, [self.starts, self.stops]).T
        self.words: list[Word] = [tuple(phonemes[first:stop]) for first, stop in bounds.tolist()]
        self.clips = np.searchsorted(reel.bounds, self.starts, "right") - 1
        accents = {language: speller.accent(language) for language in np.unique(reel.language)}
        self.accents = np.array([accents[language] for language in reel.language])[self.clips]
        # A command is more like a word that ends in a real pause. No word is so common as to be learnt by heart.
        _, kinds, counts = np.unique(list(map(hash, self.words)), return_inverse=True, return_counts=True)
        gaps = (self.starts[1:] - self.stops[:-1] > 5) | (np.diff(self.clips) != 0)
        weights = (1 + 5 * np.append(gaps, True)) * (1 + 2 * np.append(True, gaps)) * counts[kinds] ** -0.4
        weights *= (self.stops - self.starts >= 8) & (np.diff(bounds)[:, 0] > 1)
        self.pool = mixer.rng.choice(len(weights), 1_000_000, p=weights / weights.sum())
        self.pools = {accent: self.pool[self.accents[self.pool] == accent] for accent in np.unique(self.accents)}


def _graph(vectors: Floats, numbers: Ints, kinds: Ints, words: Ints, firsts: Ints) -> Graph:
    """Chains of states side by side, which begin at `firsts`. A middle or a pause may be skipped."""
    count = len(kinds)
    steps = np.append(1 + ((kinds[1:] == 1) | (kinds[1:] == HESITATION)), 1)
    steps[firsts - 1] = 0
    states = np.zeros(count + 1, STATE)
    states["vector"][:-1], states["kind"][:-1], states["word"][:-1] = numbers, kinds, words
    states["end"][:-1] = np.where(steps, NONE, 0)
    states["stop_edge"] = np.cumsum(sizes := np.append(steps, len(firsts)))
    states["first_edge"] = states["stop_edge"] - sizes
    edges = (np.arange(count)[:, None] + [1, 2])[np.arange(2) < steps[:, None]]
    scaled = vectors * np.float32(speller.LOGIT_SCALE)
    return Graph(scaled, states, np.append(edges, firsts).astype(np.int32), np.zeros(1, np.int32))


def _is_like(word: Word, other: Word) -> bool:
    """Whether it may be another form of the same word."""
    common = sum(a == b for a, b in zip(word, other, strict=False))
    return word == other or common >= max(3, len(word) - 1, len(other) - 1)


class _Hearing:
    """One mix, as the search gets it."""

    def __init__(self, samples: Floats, rng: np.random.Generator) -> None:
        heard, self.rng = hear(samples, "encoder"), rng
        # Typed commands are often said more slowly than text is read.
        paces = np.interp(np.arange(4 * MIX_FRAMES), np.arange(41) * 20, rng.lognormal(rng.normal(-0.1, 0.15), 0.2, 41))
        times = np.cumsum(paces).astype(int)
        self._times = times[times < MIX_FRAMES]
        frames, cues, levels = (array[self._times] for array in heard)
        self._all = Stretch(frames, baselines(frames), cues, levels)
        self._searched = self._all.baselines.copy()
        self._searched[:, ZERO] -= rng.uniform(-0.5, 0.5)

    def best(self, graph: Graph, start: float, stop: float) -> Found | None:
        first, last = np.searchsorted(self._times, [start, stop])
        span = slice(max(first, tuning.BESIDE_FRAMES), min(last, len(self._times) - tuning.BESIDE_FRAMES))
        search = Search(graph, _RULES)
        found = search.push(span.start, self._all.frames[span], self._searched[span]) + search.settle(span.stop)
        return max(found, key=lambda one: one.gains.sum(), default=None)

    def match(self, words: Sequence[Word], accent: int, start: float, stop: float) -> tuple[Description, float] | None:
        """With its score."""
        before, after = (PAUSE if self.rng.random() < 0.7 else ANY_NEIGHBOUR for _ in range(2))
        phonemes = [before, *(phoneme for word in words for phoneme in word), after]
        ends = set(np.cumsum(list(map(len, words))).tolist())
        rows, kinds, finished = [SILENCE], list[int](), list[int]()
        for n in range(1, len(phonemes) - 1):
            rows += [(phonemes[n], place, phonemes[n - 1], phonemes[n + 1], accent) for place in range(PLACES)]
            kinds += range(PLACES)
            finished += [NONE, NONE, 0 if n in ends else NONE]
            if n in ends and n < len(phonemes) - 2:
                rows, kinds, finished = [*rows, SILENCE], [*kinds, HESITATION], [*finished, NONE]
        vectors = speller.spell(np.array(rows))
        graph = _graph(vectors, np.arange(1, len(rows)), np.array(kinds), np.array(finished), np.zeros(1, int))
        if not (found := self.best(graph, start, stop)):
            return None
        span = slice(found.start - tuning.BESIDE_FRAMES, found.stop + tuning.BESIDE_FRAMES)
        match = describe(graph, found.states, Stretch(*(array[span] for array in self._all)))
        return match._replace(frames=match.frames.astype(np.float16)), float(found.gains.sum())


class Matches:
    def __init__(self, mixer: Mixer, labels: Labels) -> None:
        self._mixer, self._rng, self._lexicon = mixer, mixer.rng, _Lexicon(mixer, labels)
        rows = [
            (phoneme, place, ANY_NEIGHBOUR, ANY_NEIGHBOUR, 0) for phoneme in range(PAUSE) for place in range(PLACES)
        ]
        self._plain_vectors = speller.spell(np.array(rows))

    def of_a_mix(self) -> Iterator[Example]:
        rng = self._rng
        if rng.random() < _NOISE_SHARE:
            script = np.where(np.arange(MIX_FRAMES) % 45 < rng.integers(10, 30), mixing.STAND_IN, mixing.SILENCE)
            noise = (
                self._mixer.household_noise() if rng.random() < 0.4 else self._mixer.mix(np.roll(script, 15)).samples
            )
            hearing = _Hearing(noise, rng)
            for start in range(10, MIX_FRAMES - 40, 45):
                yield from self._by_chance(hearing, int(self._lexicon.accents[self._token()]), [], start, start + 40)
            return
        script, runs = self._script()
        harshness = rng.choice(_HARSHNESSES)
        # Talk is rarer here than in the encoder's lessons. A mix may also have lost its speech.
        while (mix := self._mixer.mix(script, harshness)).has_talk and rng.random() < 0.5:
            harshness = rng.choice(_HARSHNESSES)
        if (mix.source != mixing.SILENCE).any():
            hearing = _Hearing(mix.samples, rng)
            for run in runs:
                yield from self._of_a_run(hearing, run, mix.speed)

    def _token(self) -> int:
        return int(self._lexicon.pool[self._rng.integers(len(self._lexicon.pool))])

    def _script(self) -> tuple[Ints, list[_Run]]:
        rng, lexicon = self._rng, self._lexicon
        script, runs, at = np.full(rng.choice(_SCRIPT_FRAMES), mixing.SILENCE), [], 18
        for _ in range(8):
            last = self._token()
            first = max(last + 1 - rng.choice(_WORDS_IN_A_RUN), np.searchsorted(lexicon.clips, lexicon.clips[last]))
            before, after = (self._mixer.piece(8, 16) if rng.random() < 0.15 else script[:0] for _ in range(2))
            words = range(first, last + 1)
            starts, stops = lexicon.starts[words], lexicon.stops[words]
            gaps = rng.integers(5, 30, len(words)) * (rng.random(len(words)) < _HESITATION_SHARE) * (starts > starts[0])
            said = np.arange(starts[0] - 1, stops[-1] + 1)
            said = np.insert(said, np.repeat(starts - said[0], gaps), mixing.SILENCE)
            if at + len(piece := np.concatenate([before, said, after])) < len(script) - 12:
                script[at : at + len(piece)] = piece
                offsets = at + len(before) + 1 - starts[0] + gaps.cumsum()
                runs.append(_Run(words, starts + offsets, stops + offsets, not len(before) + len(after)))
                at += len(piece) + 22
        return script, runs

    def _of_a_run(self, hearing: _Hearing, run: _Run, speed: float) -> Iterator[Example]:
        rng, lexicon = self._rng, self._lexicon
        said, accent = [lexicon.words[n] for n in run.words], int(lexicon.accents[run.words[0]])
        starts, stops = run.starts / speed, run.stops / speed
        span = starts[0] - _SLACK_FRAMES, stops[-1] + _SLACK_FRAMES
        yield from self._by_chance(hearing, accent, said, *span)
        if not (right := hearing.match(said, accent, *span)):
            return
        yield Example(right[0], 1, run.is_apart, [1] * len(said))
        places = zip(starts - 2, stops + 2, strict=True) if 1 < len(said) <= _MOST_CHANCE_WORDS else ()
        unsaid = [word for place in places if (word := self._nearest(hearing, accent, said, *place, 60))]
        if len(unsaid) > 1 and (match := hearing.match(unsaid, accent, *span)):
            yield _chance(match[0], len(unsaid))
        for n in rng.choice(len(said), min(len(said), _MOST_CHANGES), p=(stops - starts) / (stops - starts).sum()):
            changed = self._with_a_change(hearing, accent, said, n, starts[n], stops[n])
            least = right[1] - 5 if len(changed) > len(said) else -np.inf  # the search adds a word only if that pays
            if all(changed) and (match := hearing.match(changed, accent, *span)) and match[1] > least:
                yield _changed(match[0], len(changed), n)

    def _with_a_change(
        self, hearing: _Hearing, accent: int, said: list[Word], n: int, start: float, stop: float
    ) -> list[Word]:
        """At word `n`, which lies between the two frames. A word is empty if none was found."""
        kind, word = self._rng.random(), said[n]
        if kind < 0.2 and 0 < n < len(said) - 1 and len(word) > 2:
            others = []
        elif kind > 0.95:
            others = [self._nearest(hearing, accent, said, start - 10, start + 10, 60), word]
        elif kind > 0.9:
            others = [word, self._nearest(hearing, accent, said, stop - 8, stop + 12, 60)]
        elif 0.2 < kind < 0.4 and len(word) > 2:
            others = [self._spliced(hearing, accent, start - 2, stop + 2, word)]
        elif kind < 0.7 and len(said) > 1:  # the rest of a sentence carries a word that would not match alone
            others = [self._as_long(accent, word)]
        else:
            others = [self._nearest(hearing, accent, said, start - 2, stop + 2, 60)]
        return [*said[:n], *others, *said[n + 1 :]]

    def _by_chance(
        self, hearing: _Hearing, accent: int, said: list[Word], start: float, stop: float
    ) -> Iterator[Example]:
        for most in (30, 300) if len(said) == 1 else (300,):
            word = self._nearest(hearing, accent, said, start, stop, most)
            if word and (match := hearing.match([word], accent, start, stop)):
                yield _chance(match[0], 1)

    def _nearest(self, hearing: _Hearing, accent: int, said: list[Word], start: float, stop: float, most: int) -> Word:
        """Of up to `most` words that were not said, the one that fits best there. Empty if none does."""
        word = self._fittest(hearing, self._drawn(accent, round(most ** self._rng.uniform(0.4, 1))), start, stop)
        return () if any(_is_like(word, other) for other in said) else word

    def _spliced(self, hearing: _Hearing, accent: int, start: float, stop: float, said: Word) -> Word:
        """It shares only its start or its end with what was said, as "seventy" does with "seven"."""
        words = []
        for other in self._drawn(accent, 3):
            cut, added = _SPLICES[self._rng.integers(len(_SPLICES))]
            kept = max(len(said) - cut, 2)
            words.append(
                said[:kept] + other[len(other) - added :] if self._rng.random() < 0.5 else other[:added] + said[-kept:]
            )
        word = self._fittest(hearing, words, start, stop)
        return word if sum(((Counter(word) - Counter(said)) + (Counter(said) - Counter(word))).values()) > 1 else ()

    def _as_long(self, accent: int, said: Word) -> Word:
        """Any word that is about as long as the one that was said."""
        word = min(self._drawn(accent, 3), key=lambda other: abs(len(other) - len(said)))
        return () if _is_like(word, said) else word

    def _drawn(self, accent: int, count: int) -> list[Word]:
        pool = self._lexicon.pools[accent]
        return [self._lexicon.words[n] for n in pool[self._rng.integers(len(pool), size=count)]]

    def _fittest(self, hearing: _Hearing, words: list[Word], start: float, stop: float) -> Word:
        sizes = np.array(list(map(len, words))) * PLACES
        numbers = (np.concatenate(words)[:, None] * PLACES + np.arange(PLACES)).ravel()
        chains = np.repeat(np.arange(len(words)), sizes)
        graph = _graph(self._plain_vectors, numbers, numbers % PLACES, chains, sizes.cumsum() - sizes)
        return words[chains[found.states[-1]]] if (found := hearing.best(graph, start, stop)) else ()
