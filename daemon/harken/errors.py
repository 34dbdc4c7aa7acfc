"""The one exception that users are meant to see."""


class HarkenError(Exception):
    """Its message is one line that names the cause and the remedy."""
