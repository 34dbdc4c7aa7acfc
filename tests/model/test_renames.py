import pytest

from harken.model.renames import renames


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"a": "123"}, {"b": "123"}, {"a": "b"}),
        ({"a": "123"}, {"b": "1234"}, {"a": "b"}),
        ({"a": "12", "b": "34"}, {"a": "34", "b": "12"}, {"a": "b", "b": "a"}),
        ({"a": "123"}, {"a": "123", "b": "123"}, {}),
        ({"a": "123"}, {"b": "456"}, {}),
        ({"a": "1", "b": "2"}, {"b": "12"}, {}),
        ({"a": "1", "b": "1"}, {"b": "1"}, {}),
    ],
    ids=["renamed", "and added to", "swapped", "copied", "replaced", "merged", "a twin is left"],
)
def test_a_command_is_known_by_its_takes(before, after, expected):
    before, after = ({label: frozenset(takes) for label, takes in side.items()} for side in (before, after))
    assert renames(before, after) == expected
