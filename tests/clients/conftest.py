import pytest

from support.rooms import ScriptedRoom


@pytest.fixture
def room():
    with ScriptedRoom() as started:
        yield started


@pytest.fixture
def hall():
    with ScriptedRoom("hall") as started:
        yield started
