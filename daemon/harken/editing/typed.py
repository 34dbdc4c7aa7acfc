"""Edits that bring typed sentences into a model. All that needs espeak-ng happens here, and its results are stored."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harken.editing import edits
from harken.editing.arranging import check_label
from harken.editing.outcomes import Outcome
from harken.errors import HarkenError
from harken.model.catalogue import Catalogue, Entry, check_counts, clean_label, spelling
from harken.model.grammar import LANGUAGE_PATTERN, Block, Grammar, Intent, SlotList, Value, file_name
from harken.model.history import copied
from harken.recognisers.sentences import forms, lexicon, wording
from harken.recognisers.sentences.reading import Read, read_file, read_text
from harken.recognisers.sentences.template import tidy
from harken.recognisers.sentences.terms import GrammarError
from harken_client.wording import counted

_SINGLE_LINES = "typed"  # the origin of what no file brought


def change(catalogue: Catalogue, edit: edits.TypedEdit) -> Outcome:
    match edit:
        case edits.EnrollSentences():
            return enroll(catalogue, {edit.file: edit.text})
        case edits.Type():
            return _type(catalogue, edit)
        case edits.Respell():
            return _respell(catalogue, edit)


def enroll(catalogue: Catalogue, files: dict[str, str | None]) -> Outcome:
    """Each file is given by its path, or by a name and its text."""
    reads, had, replaced = {}, set(catalogue.typed_labels()), []
    for file, text in files.items():
        read = read_file(Path(file)) if text is None else read_text(text, file)
        path = str(Path(file).resolve()) if text is None else file
        read.grammar.origin = read.grammar.origin or path.encode(errors="replace").decode()
        name = _name(catalogue, file, read.grammar)
        replaced += [name] * (name in catalogue.grammars)
        catalogue.grammars[name], reads[name] = read.grammar, (file, read)
    _add_entries(catalogue)
    complete(catalogue, reads)
    labels = {label for _, read in reads.values() for label in read.grammar.intents}
    summary = f"Enrolled {counted(len(labels), 'typed command')} from {', '.join(reads)}"
    summary += ", in place of what it held before" * bool(replaced)
    for label in sorted(had - set(catalogue.typed_labels())):
        has_takes = bool(catalogue.entries[label].takes)
        summary += f"; “{label}” {'keeps its takes, as a recorded command' if has_takes else 'is gone'}"
    return Outcome(summary)


def complete(catalogue: Catalogue, reads: dict[str, tuple[str, Read]] | None = None) -> None:
    """Check all the sentences together, and store the phonemes that they lack. `reads` has files' lines."""
    if catalogue.features != "encoder":
        raise HarkenError(
            "typed sentences need the encoder, and this model uses MFCCs: use another model", "wrong_kind"
        )
    try:
        wording.check(catalogue)
    except GrammarError as error:
        if not reads or error.place.source not in reads:
            raise
        file, read = reads[error.place.source]
        line = f", line {read.lines[error.place.template]}" if error.place.template in read.lines else ""
        raise HarkenError(f"{file}{line}: {error.problem}", error.reason) from None


def pronunciation(catalogue: Catalogue, sentence: str, language: str | None = None) -> list[tuple[str, list[str]]]:
    """Each word of a template, with its ways in IPA. One that only takes give has none."""
    trial = copied(catalogue)
    for grammar in trial.grammars.values():
        grammar.intents, grammar.skip_words = {}, []
    _single_lines(trial, language).intents["?"] = Intent([Block([sentence])])
    with _naming_no_file(trial):
        words = wording.wording(trial)
    said = {word.text for arcs in words.graph.arcs for word, _ in arcs}
    heard = forms.listened_for(words.ways, wording.with_decoys(words))
    return [(text, ["".join(way) for way in found]) for (text, _), found in heard.items() if text in said]


def _name(catalogue: Catalogue, file: str, new: Grammar) -> str:
    """That of the grammar which it replaces: the same file, or one that has been moved. Otherwise a new one."""
    stem = Path(file_name(file)).stem
    for name, old in catalogue.grammars.items():
        if (old.origin, old.language if old.origin == _SINGLE_LINES else new.language) == (new.origin, new.language):
            return name
    for name, old in catalogue.grammars.items():
        is_namesake = (Path(old.origin).name, old.language) == (Path(new.origin).name, new.language)
        if is_namesake and (old.intents.keys() & new.intents.keys() or not (old.intents or new.intents)):
            return name
    names = (f"{stem}{f'-{number}' * (number > 1)}.yaml" for number in itertools.count(1))
    return next(name for name in names if name.casefold() not in map(str.casefold, catalogue.grammars))


def _single_lines(catalogue: Catalogue, language: str | None) -> Grammar:
    language = language or next((grammar.language for grammar in reversed(catalogue.grammars.values())), "en")
    if not re.match(LANGUAGE_PATTERN, language):
        raise HarkenError(f"{language[:40]!r} is not a language's code: use one such as en or pt-BR", "bad_sentences")
    grammar = Grammar(language, origin=_SINGLE_LINES)
    return catalogue.grammars.setdefault(_name(catalogue, f"{_SINGLE_LINES}-{language}", grammar), grammar)


def _type(catalogue: Catalogue, edit: edits.Type) -> Outcome:
    sentence = _typed(edit.sentence)
    label = clean_label(sentence if edit.label is None else edit.label)
    check_label(catalogue, label, new=edit.new)
    grammar = _single_lines(catalogue, edit.language)
    for name, values in edit.lists.items():
        if not (given := [Value(_typed(value)) for value in values if value.strip()]):
            raise HarkenError(f"the list {name!r} has no values: give it some", "bad_sentences")
        grammar.lists[_typed(name)] = SlotList(given)
    sentences = [] if edit.replace else grammar.sentences(label)
    grammar.intents[label] = Intent([Block(list(dict.fromkeys([*sentences, sentence])))])
    _add_entries(catalogue)
    with _naming_no_file(catalogue):
        complete(catalogue)
    summary = f"Typed “{sentence}”" + f" for “{label}”" * (label != sentence)
    return Outcome(summary + f", in the language {grammar.language}" * (not edit.language))


@contextmanager
def _naming_no_file(catalogue: Catalogue) -> Iterator[None]:
    """A fault in a single line is worded for somebody who wrote no file."""
    try:
        yield
    except GrammarError as error:
        if (grammar := catalogue.grammars[error.place.source]).origin != _SINGLE_LINES:
            raise
        where = f"in “{error.place.template[:80]}”, " * (error.place.template != grammar.language)
        problem = error.problem.replace("add it under `lists`", "give its values, with `harken type --list NAME=A,B`")
        raise HarkenError(where + problem, error.reason) from None


def _respell(catalogue: Catalogue, edit: edits.Respell) -> Outcome:
    word = lexicon.key(clean_label(tidy(edit.word)))
    if not (spellings := [clean_label(text) for text in edit.spellings]):
        if catalogue.respellings.pop(word, None) is None:
            raise HarkenError(f"“{word}” has no respelling to take away: give one after it", "bad_sentences")
        return Outcome(f"Gave “{word}” its own spelling back")
    catalogue.respellings[word] = spellings
    if not any(lexicon.key(text) == word for text, _ in wording.expanded(catalogue).places):
        pronunciation(catalogue, word)  # so that a fault shows now
        return Outcome(f"Respelt “{word}”, which no sentence has yet")
    return Outcome(f"Respelt “{word}” as {' or '.join(f'“{text}”' for text in spellings)}")


def _typed(text: str) -> str:
    if re.search("[\0\ud800-\udfff]", text) or not text.strip():
        raise HarkenError(f"{text[:40]!r} is empty, or not in UTF-8: type it again", "bad_sentences")
    return spelling(text)


def _add_entries(catalogue: Catalogue) -> None:
    labels = catalogue.typed_labels()
    check_counts(dict.fromkeys([*catalogue.entries, *labels], 0))
    for label in labels:
        if (kind := catalogue.entries.setdefault(label, Entry("typed")).kind) not in ("typed", "command"):
            raise HarkenError(f"{label!r} is already a {kind}: remove it, or use another name", "wrong_kind")
