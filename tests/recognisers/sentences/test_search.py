"""The kernels against their naive twins."""

import numpy as np
import pytest

import naive_sentences as naive
from harken.model.catalogue import Catalogue
from harken.recognisers.sentences import rereading, speller, tuning, verifier, wording
from harken.recognisers.sentences.assembly import assemble
from harken.recognisers.sentences.baseline import baselines, typical_states
from harken.recognisers.sentences.compiled import Said
from harken.recognisers.sentences.graph import graph_of
from harken.recognisers.sentences.parsing import Parse, parse
from harken.recognisers.sentences.reading import read_text
from harken.recognisers.sentences.search import Found, Rules, Search

GRAMMAR = """
language: en
intents: {go: {data: [sentences: ["go [to] {place}"]]}}
lists: {place: {values: [bed, bet, sea]}}
phonemes: {go: ɡ o, to: t u, bed: b ɛ d, bet: b ɛ t, sea: s i}
"""
ENDLESS = 1e6


@pytest.fixture(scope="module")
def listing():
    return assemble(wording.wording(Catalogue(grammars={"x": read_text(GRAMMAR, "x").grammar})), {})


def spoken(graph, rng):
    """Noisy frames of a random path, between silences."""
    states = [-1]
    while graph.states["end"][states[-1]] < 0 or len(states) == 1:
        first, stop = graph.states[["first_edge", "stop_edge"]][states[-1]]
        states.append(rng.choice(graph.edges[first:stop]))
    said = graph.vectors[graph.states["vector"][np.repeat(states[1:], rng.integers(1, 3, len(states) - 1))]]
    frames = np.concatenate([graph.vectors[[0] * 3], said, graph.vectors[[0] * 3]]) / speller.LOGIT_SCALE
    return (0.5 * frames + rng.normal(0, 0.05, frames.shape)).astype(np.float32)


def score_of(found, graph):
    phonemes = np.count_nonzero(graph.states["kind"][np.unique(found.states)] == speller.PLACES - 1)
    return found.gains.sum() + tuning.PHONEME_BONUS * phonemes


def meaning_in(graph):
    meanings = graph.states["meaning"].tolist()
    return lambda states: sum(meanings[state] for state in set(states))


def test_the_baselines_are_those_of_the_plain_product():
    frames = np.random.default_rng(0).normal(0, 0.1, (23, 64)).astype(np.float32)
    np.testing.assert_allclose(baselines(frames), naive.baselines(frames, typical_states()), atol=0.1)  # of bytes


@pytest.mark.parametrize("seed", range(4))
def test_the_best_path_and_its_nearest_rival_are_those_of_the_full_search(listing, seed):
    graph = graph_of(listing)
    frames = spoken(graph, np.random.default_rng(seed))
    finished = naive.sentences(graph, frames, zeros := baselines(frames), meaning_in(graph))
    best, meaning = finished[0]
    rival = next(path for path, other in finished if other != meaning)

    search = Search(graph, Rules(-ENDLESS, ENDLESS, -ENDLESS, ENDLESS, ENDLESS))
    (found,) = search.push(0, frames, zeros) + search.settle(len(frames))
    assert (found.start, tuple(found.states)) == (best.start, best.states)
    assert (score_of(found, graph), found.margin) == pytest.approx((best.score, best.score - rival.score), abs=1e-2)

    pruned = Search(graph)
    (same,) = pruned.push(0, frames, zeros) + pruned.settle(len(frames))
    assert tuple(same.states) == best.states
    assert parse(same, graph, listing).text.split()[-1] == parse(same, graph, listing).slots["place"]


@pytest.mark.parametrize("seed", range(4))
def test_with_a_word_banned_the_best_path_is_that_of_the_full_search_without_it(listing, seed):
    graph = graph_of(listing)
    frames = spoken(graph, np.random.default_rng(seed))
    finished = naive.sentences(graph, frames, zeros := baselines(frames), meaning_in(graph))
    banned = int(graph.states["word"][finished[0][0].states[-1]])
    other = next(path for path, _ in finished if graph.states["word"][path.states[-1]] != banned)
    search = Search(graph, Rules(-ENDLESS, ENDLESS, -ENDLESS, ENDLESS, ENDLESS))
    (found,) = search.push(0, frames, zeros, banned) + search.settle(len(frames))
    assert (tuple(found.states), found.score) == (other.states, pytest.approx(other.score, abs=1e-2))


@pytest.mark.parametrize(("lead", "winner"), [(-1, "bed"), (0, "bed"), (4, "bet")])
def test_the_verifier_has_a_say_between_two_close_readings(listing, lead, winner):
    graph, rules = graph_of(listing), Rules()

    def searched(frames):
        search = Search(graph)
        (found,) = search.push(0, frames, baselines(frames)) + search.settle(len(frames))
        return found, parse(found, graph, listing)

    def judged(found):
        parsed = parse(found, graph, listing)
        return verifier.Verdict(lead * (parsed.slots["place"] == "bet"), 0, np.zeros(len(parsed.all_words)))

    said = (np.pad(spoken(graph, np.random.default_rng(seed)), ((20, 20), (0, 0)), "edge") for seed in range(50))
    frames = next(frames for frames in said if searched(frames)[1].slots["place"] == "bed")
    found, parsed = searched(frames)
    assert 0 < found.margin < 4 * tuning.SCORE_PER_STRENGTH
    first = rereading.Reading(found, parsed, judged(found))
    best = rereading.reread(first, frames[rereading.span_of(found)], graph, listing, rules, judged)
    assert best.parsed.slots["place"] == winner
    assert best.found.margin == pytest.approx(abs(found.margin - lead * tuning.SCORE_PER_STRENGTH), abs=0.1)


def test_the_verifier_adds_nothing_to_the_lead_over_an_opposite():
    def reading(score, strength, text):
        found = Found(0, 0, 0, score, 0, 0, None, None)
        words = [Said(text, has_opposite=text in ("on", "off"))]
        return rereading.Reading(found, Parse(text, {}, [], False, words), verifier.Verdict(strength, 0, None))

    assert reading(51, 2, "on").lead_over(reading(50, 1, "in")) == 1 + tuning.SCORE_PER_STRENGTH
    assert reading(51, 2, "on").lead_over(reading(50, 1, "off")) == 1
    assert reading(60, 1, "on").lead_over(reading(50, 2, "off")) == 10 - tuning.SCORE_PER_STRENGTH


def test_a_path_is_traced_whole_however_many_steps_the_others_took(listing):
    graph = graph_of(listing)
    frames = spoken(graph, np.random.default_rng(0))
    frames = frames.repeat(tuning.LONGEST_SENTENCE_FRAMES // len(frames), axis=0)
    search = Search(graph, Rules(-ENDLESS, ENDLESS, -ENDLESS, ENDLESS, ENDLESS))
    *_, found = search.push(0, frames, zeros := baselines(frames)) + search.settle(len(frames))
    rows = zip(found.states, frames[found.start : found.stop], zeros[found.start : found.stop], strict=True)
    np.testing.assert_allclose(found.gains, [naive.gain(graph, *row) for row in rows], atol=1e-3)
    assert len(found.states) > 500


@pytest.mark.parametrize("seed", range(3))
def test_the_verifier_reads_the_plain_description_of_a_match(listing, seed):
    graph, rng = graph_of(listing), np.random.default_rng(seed)
    frames = np.pad(spoken(graph, rng), ((tuning.BESIDE_FRAMES,) * 2, (0, 0)), "edge")
    cues, levels = (rng.normal(0, 15, shape).astype(np.float32) for shape in ((len(frames), 5), len(frames)))
    search = Search(graph)
    (found,) = search.push(0, frames, zeros := baselines(frames)) + search.settle(len(frames))
    stretch = verifier.Stretch(*(array[verifier.around(found)] for array in (frames, zeros, cues, levels)))
    plain = naive.description(graph, found.states, stretch)
    for ours, wanted in zip(verifier.describe(graph, found.states, stretch), plain, strict=True):
        np.testing.assert_allclose(ours, wanted, atol=1e-4)


def test_the_verifier_judges_as_its_twin_in_torch_did():
    with np.load(verifier.WEIGHTS) as file:
        match = verifier.Description(file["proof_frames"].astype("f4"), file["proof_parts"], file["proof_lengths"])
        np.testing.assert_allclose(np.hstack(verifier.judge(match)), file["proof_verdict"], atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_path_is_abandoned_where_it_falls_too_far(listing, seed):
    graph, rng = graph_of(listing), np.random.default_rng(seed)
    frames = spoken(graph, rng)
    zeros = baselines(frames) - np.array([6, 0, 0], np.float32)
    zeros[len(frames) // 2, :] += rng.uniform(20, 50) * np.array([1, -1, 0])
    finished = naive.sentences(graph, frames, zeros, lambda _: 0, tuning.LONGEST_FALL, tuning.LOWEST_SCORE)

    search = Search(graph, Rules(least_score=-ENDLESS, end_margin=ENDLESS, beam=ENDLESS))
    found = search.push(0, frames, zeros) + search.settle(len(frames))
    assert max(score_of(one, graph) for one in found) == pytest.approx(finished[0][0].score, abs=1e-2)
