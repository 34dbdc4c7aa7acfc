"""Commands for typed sentences. `harken enroll` takes whole files of them."""

from typing import Annotated

import typer

from harken.cli import options
from harken.cli.changing import change
from harken.cli.display import table
from harken.editing import edits
from harken.errors import HarkenError

Sentence = Annotated[str, typer.Argument(metavar="SENTENCE", help="It may have (a|b), [optional] parts and {lists}.")]
Language = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="Such as de or pt-BR. By default the one that the model gained last, or en."),
]


def type_sentence(
    sentence: Sentence,
    label: Annotated[str | None, typer.Option(help="What its events are called. By default the sentence.")] = None,
    lists: Annotated[
        list[str] | None, typer.Option("--list", metavar="NAME=A,B,...", help="The values of a {list}.")
    ] = None,
    language: Language = None,
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Add a command by typing it. Anyone can then say it.

    Example: harken type "set the {room} lights to {0..100:level} percent" --label dim --list room=kitchen,hall
    """
    values = {}
    for given in lists or []:
        name, equals, items = given.partition("=")
        if not equals:
            raise HarkenError(f"--list {given} needs a name and values: write it like --list room=kitchen,hall")
        values[name] = items.split(",")
    change(model, edits.Type(sentence, label, language, values))


def pronounce(sentence: Sentence, language: Language = None, model: options.Model = options.DEFAULT_MODEL) -> None:
    """Show how the words of a sentence will be listened for.

    Example: harken pronounce "call Siobhán"
    """
    from harken.editing.typed import pronunciation
    from harken.model import store

    catalogue = (store.read(model) if model.exists() else store.Model()).catalogue
    words = pronunciation(catalogue, sentence, language)
    table(["Word", "Said"], [(word, " or ".join(f"/{way}/" for way in ways) or "as recorded") for word, ways in words])


def respell(
    word: Annotated[str, typer.Argument(metavar="WORD")],
    spellings: Annotated[
        list[str] | None, typer.Argument(metavar="[SPELLING]...", help="Or /IPA/. With none, the word is as spelt.")
    ] = None,
    model: options.Model = options.DEFAULT_MODEL,
) -> None:
    """Say how a word of the typed sentences sounds.

    Example: harken respell Siobhán shivawn
    """
    change(model, edits.Respell(word, spellings or []))
