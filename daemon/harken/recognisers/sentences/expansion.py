"""From the templates that hassil parses, with their rules and lists, to one graph of words. No sentence is listed."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import hassil

from harken.model.grammar import Block, Grammar, Range, SlotList, Value
from harken.recognisers.sentences import limits, numbers
from harken.recognisers.sentences.paths import Expanded, PathBuilder, Paths
from harken.recognisers.sentences.template import parsed, tidy
from harken.recognisers.sentences.terms import End, Place, Slot
from harken_client.settings import closest

_INLINE_RANGE = re.compile(r"(-?[0-9]{1,12}) *\.\. *(-?[0-9]{1,12})(?:, *([1-9][0-9]{0,11}))?")
_UNNAMED_RANGE = "number"


def expand(grammars: Mapping[str, Grammar], phrases: Collection[str] = ()) -> Expanded:
    """`phrases`, in lower case, each count as one word."""
    expander = _Expander(grammars, [phrase for phrase in phrases if " " in phrase])
    for source, grammar in sorted(grammars.items()):
        expander.add(source, grammar)
    return expander.result


def _fits(value: Value, block: Block) -> bool:
    def matches(key: str, wanted: Any) -> bool:
        wanted = wanted.get("value", value.context[key]) if isinstance(wanted, dict) else wanted
        return value.context[key] in (wanted if isinstance(wanted, list) else [wanted])

    required, excluded = (
        [matches(key, wanted) for key, wanted in context.items() if key in value.context]
        for context in (block.requires_context, block.excludes_context)
    )
    return all(required) and not any(excluded)


def _slot(name: str, value: Any, is_range: bool = False) -> Slot:
    return Slot(name, json.dumps(value), is_range)


class _Expander:
    def __init__(self, grammars: Mapping[str, Grammar], phrases: list[str]) -> None:
        self._grammars, self._out = grammars, PathBuilder(phrases)
        self.result, self._graph = self._out.result, self._out.result.graph

    def add(self, source: str, grammar: Grammar) -> None:
        self._out.source, self._out.language = source, grammar.language
        others = [(name, other) for name, other in sorted(self._grammars.items()) if other.language == grammar.language]
        for text in grammar.skip_words:
            self._out.place = Place(source, text)
            if (word := self._out.word(tidy(text).strip(), ())) and word not in self.result.skip_words:
                self.result.skip_words.append(word)
            if len(self.result.skip_words) > limits.MOST_SKIP_WORDS:
                raise self._out.error(f"the skip words pass {limits.MOST_SKIP_WORDS}: use fewer", "over_limit")
        for label, intent in grammar.intents.items():
            for block in intent.data:
                self._block = block
                self._scopes: list[tuple[str, Block | Grammar]] = [(source, block), (source, grammar), *others]
                for template in block.sentences:
                    self._sentence(label, Place(source, template))

    def _sentence(self, label: str, place: Place) -> None:
        self._out.place, self._rules, self._unnamed = place, list[str](), list[int]()
        fixed = tuple(_slot(*pair) for pair in self._block.slots.items())
        start = self._out.node()
        self._graph.jumps[0].append(start)
        paths = self._out.space(self._template(place, {("", ()): start}, 0))
        self._out.place, first_end = place, len(self._graph.arcs)
        for (_, slots), node in paths.items():
            self._graph.jumps[node].append(end := self._out.node())
            self._graph.ends[end] = End(label, slots + fixed, place)
        if not paths:
            raise self._out.error("no value of a list has the context that is required: add one")
        if max(self._graph.reached([start])) >= first_end:
            raise self._out.error("no word has to be said: give it one that is not optional")

    def _template(self, place: Place, paths: Paths, depth: int) -> Paths:
        outer, self._out.place = self._out.place, place
        try:
            expression = parsed(place.template)
        except ValueError as error:
            raise self._out.error(str(error)) from None
        paths = self._walk(expression, paths, depth)
        self._out.place = outer
        return paths

    def _walk(self, expression: hassil.Expression, paths: Paths, depth: int) -> Paths:
        self._out.spend(len(paths))
        if depth > 2 * limits.DEEPEST_NESTING + 2:
            raise self._out.error(f"brackets and rules are nested over {limits.DEEPEST_NESTING} deep: simplify it")
        match expression:
            case hassil.TextChunk():
                return self._out.text(expression.original_text, paths)
            case hassil.Alternative():
                return self._out.either(self._walk(item, paths, depth + 1) for item in expression.items)
            case hassil.Permutation():
                return self._any_order(expression.items, paths, depth + 1)
            case hassil.Sequence():
                text = ""
                for item in expression.items:
                    if isinstance(item, hassil.TextChunk):
                        text += item.original_text
                    else:
                        paths, text = self._walk(item, self._out.text(text, paths), depth + 1), ""
                return self._out.text(text, paths)
            case hassil.RuleReference():
                return self._rule(expression.rule_name.strip(), paths, depth + 1)
        assert isinstance(expression, hassil.ListReference)
        return self._list(expression, paths, depth + 1)

    def _any_order(self, items: list[hassil.Expression], paths: Paths, depth: int) -> Paths:
        """One set of paths for each set of the items that have been said."""
        if len(items) > limits.MOST_PERMUTED:
            raise self._out.error(f"a permutation has more than {limits.MOST_PERMUTED} parts: use fewer", "over_limit")
        after = [paths]
        for said in range(1, 1 << len(items)):
            last = [(item, said ^ (1 << n)) for n, item in enumerate(items) if said >> n & 1]
            after.append(self._out.either(self._walk(item, after[before], depth) for item, before in last))
        return after[-1]

    def _rule(self, name: str, paths: Paths, depth: int) -> Paths:
        if name in self._rules:
            raise self._out.error(f"the rule <{name}> uses itself: write it without that")
        source, template = self._find(name, "expansion_rules", f"rule <{name}>")
        self._rules.append(name)
        paths = self._template(Place(source, template), paths, depth)
        self._rules.pop()
        return paths

    def _list(self, reference: hassil.ListReference, paths: Paths, depth: int) -> Paths:
        name, slot = reference.list_name.strip(), reference.slot_name.strip()
        if inline := _INLINE_RANGE.fullmatch(name):
            found = SlotList(range=Range(*(int(part or 1) for part in inline.groups())))  # type: ignore[arg-type]
            if slot == name:
                self._unnamed += [id(reference)] * (id(reference) not in self._unnamed)
                slot = f"{_UNNAMED_RANGE}{(self._unnamed.index(id(reference)) or -1) + 1 or ''}"
        else:
            source, found = self._find(name, "lists", f"list {{{name}}}")
        if found.wildcard:
            raise self._out.error(f"{{{name}}} is a wildcard, and only listed words can be heard: give it `values`")
        paths = self._out.space(paths) if found.range else paths
        outer, self._out.is_in_value = self._out.is_in_value, True
        if found.range:
            paths = self._out.either(
                self._out.space(self._out.filled(self._out.text(text, paths), _slot(slot, out, True)))
                for text, out in self._numbers(found.range)
            )
        else:
            paths = self._out.either(
                self._value(Place(source, value.said), slot, value.out, paths, depth)
                for value in found.values
                if _fits(value, self._block)
            )
        self._out.is_in_value = outer
        return paths

    def _value(self, place: Place, slot: str, out: Any, paths: Paths, depth: int) -> Paths:
        if out is not None or not hassil.is_template(place.template):
            given = _slot(slot, tidy(place.template).strip() if out is None else out)
            return self._out.filled(self._template(place, paths, depth), given)
        self._template(place, {("", ()): self._out.node()}, depth)  # for its faults and its size
        ways = (" ".join(text.split()) for text in self._spelt_out(parsed(place.template)))
        return self._out.either(self._out.filled(self._out.text(text, paths), _slot(slot, text)) for text in ways)

    def _spelt_out(self, expression: hassil.Expression) -> Iterable[str]:
        """A value with choices and no `out` gives the words that were said."""
        from hassil.errors import HassilError
        from hassil.sample import sample_expression

        try:
            for text in sample_expression(expression):
                self._out.spend(10)
                yield text
        except HassilError:
            raise self._out.error("a value that names a list or a rule needs an `out`: add one") from None

    def _numbers(self, found: Range) -> list[tuple[str, float]]:
        if found.first > found.last:
            raise self._out.error(f"a range runs from {found.first} down to {found.last}: swap them")
        largest = max(-found.first, found.last, 1) * max(abs(found.multiplier or 1), 1)
        if numbers.count(found) > limits.MOST_NUMBERS or not largest <= limits.LARGEST_NUMBER:
            limit = f"at most {limits.MOST_NUMBERS:,} numbers, up to {limits.LARGEST_NUMBER:,}"
            raise self._out.error(f"a range is too large: it may hold {limit}", "over_limit")
        return [(text, out) for said, out in numbers.values(found) for text in numbers.spelt(said, self._out.language)]

    def _find(self, name: str, field: str, what: str) -> tuple[str, Any]:
        for source, scope in self._scopes:
            if name in (defined := getattr(scope, field)):
                return source, defined[name]
        close = closest(name, (known for _, scope in self._scopes for known in getattr(scope, field)))
        raise self._out.error(
            f"there is no {what}: " + (f"did you mean {close}?" if close else f"add it under `{field}`")
        )
