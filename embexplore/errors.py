"""The errors that users can cause. Each message is one line that names the value and the remedy."""


class EmbexploreError(Exception):
    """Base of every error that embexplore raises on purpose.

    Advice to use another command goes in `command_hint`, since the explorer's page has no commands.
    """

    def __init__(self, message: str, *, command_hint: str = "") -> None:
        super().__init__(f"{message} {command_hint}" if command_hint else message)
        self.without_hint = message


class OptionError(EmbexploreError, ValueError):
    """An argument is outside what it may be. Where `option` is given, the message starts with it."""

    def __init__(self, message: str, *, option: str = "") -> None:
        super().__init__(f"{option} {message}" if option else message)
        self.option = option


class QueryError(EmbexploreError, ValueError):
    """A query cannot be answered in this space."""


class UnknownWordError(QueryError, LookupError):
    """A word is not in the vocabulary."""


class FileError(EmbexploreError):
    """A file cannot be found, read or written."""
