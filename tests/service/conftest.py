import shutil

import pytest

import harken
from support.daemons import DOOR, OFF, ON, Listener
from support.speech import takes_folder


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small-model")
    harken.enroll(takes_folder(folder / "takes", [ON, OFF, DOOR]), folder / "model")
    return folder / "model"


@pytest.fixture
def model(small_model, tmp_path):
    """Three commands, because many of these tests enrol again."""
    return shutil.copy(small_model, tmp_path / "model.harken")


@pytest.fixture
def daemon(model):
    with Listener(model, "--fast") as started:
        yield started.ready()


@pytest.fixture(scope="module")
def shared_daemon(small_model):
    """For tests that leave it as they found it."""
    with Listener(small_model, "--fast") as started:
        yield started.ready()
