"""The ways in which a control request is refused, besides plain failure."""

from harken.errors import HarkenError


class Invalid(HarkenError):
    code = "invalid"


class Busy(HarkenError):
    code = "busy"
