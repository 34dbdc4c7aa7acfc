"""From a file's text to the graph of words."""

import random
import textwrap

import hassil
import pytest
import yaml

from harken.errors import HarkenError
from harken.model.catalogue import Catalogue
from harken.recognisers.sentences import forms, wording
from harken.recognisers.sentences.assembly import slot_values
from harken.recognisers.sentences.automata import tightened
from harken.recognisers.sentences.expansion import expand
from harken.recognisers.sentences.reading import as_yaml, read_file, read_text


def file(*sentences, language="en", rest=""):
    intents = {"intents": {"A": {"data": [{"sentences": list(sentences)}]}}}
    return f"language: {language}\n{yaml.safe_dump(intents, allow_unicode=True, width=10**6)}{textwrap.dedent(rest)}"


def graph_of(text):
    return tightened(expand({"x.yaml": read_text(text, "x.yaml").grammar}).graph, lambda ends, _: ends[0])


def listed(text):
    """Every sentence, with its slots."""
    graph, found = graph_of(text), {}

    def walk(node, words, slots):
        if end := graph.ends[node]:
            found[" ".join(words)] = slot_values([*slots, *end.slots])
        for word, target in graph.arcs[node]:
            walk(target, [*words, word.text], [*slots, *word.slots])

    walk(len(graph.arcs) - 1, [], [])
    return found


def phonemes(text):
    catalogue = Catalogue(grammars={"x.yaml": read_text(text, "x.yaml").grammar})
    wording.check(catalogue)
    return catalogue.grammars["x.yaml"].phonemes


def random_template(rng, depth=0):
    def part():
        form = rng.choice(["word"] * 3 + ["(a|b)", "[a]", "(a;b)", "glued", "{l}", "<r>"] * (depth < 2))
        inner = [random_template(rng, depth + 1) for _ in range(2 * (form[0] in "(["))]
        fixed = {"word": rng.choice(["go", "up", "now"]), "glued": "lamp[s]", "{l}": "{l}", "<r>": "<r>"}
        return fixed.get(form) or form.replace("a", "{0}").replace("b", "{1}").format(*inner)

    return " ".join(part() for _ in range(rng.randint(1, 2)))


@pytest.mark.parametrize("seed", range(40))
def test_the_graph_spells_just_the_sentences_that_hassil_lists(seed):
    rest = "lists: {l: {values: [red, dark blue]}}\nexpansion_rules: {r: '(in|at) [the]'}"
    text = file("say " + random_template(random.Random(seed)), rest=rest)
    sampled = hassil.sample_intents(hassil.Intents.from_dict(yaml.safe_load(text)))
    assert set(listed(text)) == {" ".join(sentence.split()) for _, sentence in sampled}


def test_slots_come_from_lists_ranges_and_the_block():
    assert listed("""
        language: en
        intents:
          A:
            data:
              - sentences: ["{room:area} {state}", "{heat} or {1..1} and {2..2}"]
                slots: {domain: light, steps: 2, code: "2", also: [a, b]}
                lists: {heat: {range: {from: 20, to: 21, fractions: halves, multiplier: 10}}}
        lists:
          room: {values: [{in: "(hall|lobby)", out: hall.1}]}
          state: {values: [on, {in: no, out: off}, {in: half, out: 0.5}, "(up|down)"]}
    """) == {
        text: slots | {"domain": "light", "steps": 2, "code": "2", "also": ["a", "b"]}
        for text, slots in {
            **{
                f"{room} {said}": {"area": "hall.1", "state": out}
                for room in ("hall", "lobby")
                for said, out in {"on": "on", "no": "off", "half": 0.5, "up": "up", "down": "down"}.items()
            },
            **{
                f"{said} or one and two": {"heat": out, "number": 1, "number2": 2}
                for said, out in {
                    "twenty": 200,
                    "twenty point five": 205,
                    "twenty and a half": 205,
                    "twenty one": 210,
                }.items()
            },
        }.items()
    }


def test_a_block_offers_only_the_values_that_have_its_context():
    text = """
        language: en
        intents:
          A: {data: [{sentences: ["open {name}"], requires_context: {domain: [cover]}}]}
          B: {data: [{sentences: ["light {name}"], excludes_context: {domain: cover}}]}
        lists:
          name: {values: [{in: blind, context: {domain: cover}}, {in: lamp, context: {domain: light}}]}
    """
    assert set(listed(text)) == {"open blind", "light lamp"}


@pytest.mark.parametrize(
    ("language", "template", "sentences"),
    [
        ("fr", "éteins l’{l}!", {"éteins l'entrée"}),
        (
            "de",
            "(ein|aus)schalten, {100..100}%",
            {f"{a}schalten {b}hundert %" for a in ("ein", "aus") for b in ("ein", "")},
        ),
        ("es", "¿{21..21}?", {"veintiuna", "veintiuno", "veintiún"}),
        ("en", "{101..101}", {f"{a} hundred {b}one" for a in ("one", "a") for b in ("and ", "")}),
        ("no", "{-3..-3}", {"minus tre"}),
    ],
)
def test_words_are_built_as_each_language_writes_them(language, template, sentences):
    assert set(listed(file(template, language=language, rest="lists: {l: {values: [entrée]}}"))) == sentences


def test_digits_and_signs_are_pronounced_and_short_words_have_weak_forms():
    found = phonemes(file("a 2 % TV"))
    assert (found["2"], found["a"], found["tv"]) == ("t u", "e ɪ, ə", "t i v i")
    assert found["%"].startswith("p ɚ s ɛ n t")
    assert "l e z" in phonemes(file("les", language="fr"))["les"]


def test_a_house_shares_its_lists_among_its_sentences():
    names = ", ".join(f"room{n} lamp" for n in range(200))
    graph = graph_of(
        file("(set|dim) [the] {name} to {0..100} [percent]", rest=f"lists: {{name: {{values: [{names}]}}}}")
    )
    assert sum(map(len, graph.arcs)) < 1_000  # for 163,200 sentences


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = file("allume l'entrée à côté", language="fr")
    (tmp_path / "x.yaml").write_bytes(text.replace("\n", "\r\n").replace(": ", ":\xa0").encode(encoding))
    assert read_file(tmp_path / "x.yaml").grammar == read_text(text, "x").grammar


def test_a_grammar_is_written_as_it_is_read():
    rest = "lists: {l: {values: [no, 7, {in: a, out: '7'}, {in: b, out: true}, {in: c, out: 'null'}]}}"
    grammar = read_text(file("{l} [é]", "on", language="no", rest=rest), "x").grammar
    assert read_text(as_yaml(grammar), "x").grammar == grammar


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: the file is empty"),
        ("language: en\nintents:\n\tA: 1", "line 3: this is not valid YAML"),
        ("language: en\nintents:\n  A:\n    data:\n    - sentences:\n      - [please] stop", "line 6: .*in quotes"),
        ("language: en\nintents:\n  A:\n    data:\n    - sentences:\n      - {room}", "line 6: .*in quotes"),
        ("language: en\nintents:\n  A:\n    data:\n    - sentence: [a]", "line 5: .*did you mean `sentences`"),
        ("intents: {}", "line 1: `language` is missing"),
        ("language: ../en\nintents: {}", "line 1: '../en' is not a language's code"),
        (file("a", rest="intents: {}"), "line 7: 'intents' is given twice"),
        (file("a", rest="lists: {l: {range: {from: a, to: 2}}}"), "line 7: this range is not valid"),
        ("language: en\nintents: {A: {data: [{sentences: [a], slots: &s {a: *s}}]}}", "line 2: .*nested more than 24"),
        ("- " * 5_000, "nested too deeply"),
        ("#" * 2**20 + "\n", "over 1 MiB"),
        (file("go {rooom}", rest="lists: {room: {values: [a]}}"), "there is no list {rooom}: did you mean room"),
        (file("go <x>"), "there is no rule <x>"),
        (file("<x>", rest="expansion_rules: {x: 'a <x>'}"), "<x> uses itself"),
        (file("{l}", rest="lists: {l: {values: [{in: '{l}', out: a}]}}"), "nested over 24 deep"),
        (file("play {song}", rest="lists: {song: {wildcard: true}}"), "{song} is a wildcard"),
        (file("go (on"), r"a \) is missing"),
        (file("go ()"), "something is empty"),
        (file("[go] [on]"), "no word has to be said"),
        (file("(" * 25 + "a" + ")" * 25), "nested more than 24"),
        (file("(a;b;c;d;e;f;g;h)"), "more than 7 parts"),
        (file("a " * 51), "more than 50 words"),
        (file("{0..1000000}"), "a range is too large"),
        (file("{9..1}"), "swap them"),
        (file("(a|b)" * 30), "too many to listen for"),
        (file("go", language="xx"), "espeak-ng has no language 'xx'"),
        (file("go 日本"), "“日本” cannot be pronounced in en"),
        (file("go 😀"), "“😀” cannot be pronounced"),
        (
            "language: en\nintents: {A: {data: [sentences: ['go [on] right']]}, B: {data: [sentences: [Go write]]}}",
            "“go right” would be both “B” and “A”",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(HarkenError, match=message):
        phonemes(text)


def test_a_number_that_is_listed_without_its_digit_has_that_as_a_decoy():
    catalogue = Catalogue(grammars={"x.yaml": read_text(file("{70..71}", "gate sixty"), "x.yaml").grammar})
    arcs = wording.with_decoys(wording.wording(catalogue)).arcs
    decoys = {word.text for out in arcs for word, _ in out if wording.DECOY in word.slots}
    assert decoys == {"seven", "seventeen", "sixteen"}


@pytest.mark.parametrize(
    ("sentences", "word", "form", "is_heard"),
    [
        (["play winter"], "winter", "w ɪ n ɚ", True),
        (["play winter", "the winner"], "winter", "w ɪ n ɚ", True),
        (["play winter", "play winner"], "winter", "w ɪ n ɚ", False),
        (["play winter", "play winner"], "winner", "w ɪ n ɚ", True),
        (["both"], "both", "b o ʊ t", True),
        (["both", "boat"], "both", "b o ʊ t", False),
    ],
)
def test_a_word_takes_no_form_that_is_another_words_in_its_place(sentences, word, form, is_heard):
    words = wording.wording(Catalogue(grammars={"x": read_text(file(*sentences), "x").grammar}))
    assert (tuple(form.split()) in forms.listened_for(words.ways, words.graph)[word, "en"]) == is_heard
