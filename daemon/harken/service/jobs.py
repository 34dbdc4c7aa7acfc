"""What passes between the daemon and its worker process."""

from typing import NamedTuple

from msgspec import Struct

from harken.editing.edits import Edit
from harken.editing.outcomes import Outcome
from harken.errors import Reason
from harken.model.catalogue import DEFAULT_SENSITIVITY, Catalogue
from harken.recognisers.registry import Compiled


class Job(Struct):
    path: bytes  # of the model; it may not be UTF-8
    edit: Edit | None  # without one, the model is only brought up to date
    sensitivity: float = DEFAULT_SENSITIVITY


class UpToDate(NamedTuple):
    """It is sent back, because the file may be one that cannot be written."""

    catalogue: Catalogue
    compiled: Compiled


class Refusal(NamedTuple):
    """The arguments of a HarkenError."""

    message: str
    reason: Reason | None
    suggestion: str | None


class Reply(Struct):
    outcome: Outcome | None = None
    model: UpToDate | None = None
    refusal: Refusal | None = None
