"""Users' words and our numbers, made fit for a message or a table."""

import unicodedata
from collections.abc import Sequence

_LONGEST_QUOTE = 80
_JOINERS = "\u200c\u200d"  # Unprintable to Python, but part of Persian spelling and of emoji.


def visible(text: str) -> str:
    """Spell out control and invisible characters, so that a word cannot steer a terminal or hide."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in _JOINERS else char.encode("unicode_escape").decode()
        for char in text
    )


def quote(word: str) -> str:
    """A word as it appears inside a sentence."""
    shown = visible(word[:_LONGEST_QUOTE])
    return f"'{shown}…'" if len(word) > _LONGEST_QUOTE else f"'{shown}'"


def columns_taken(text: str) -> int:
    """How many terminal columns the text fills."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
        if unicodedata.category(char) not in ("Mn", "Me", "Cf")
    )


def listing(items: Sequence[str], conjunction: str = "and") -> str:
    """``a, b and c``."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}"


def some(names: Sequence[str], most: int) -> str:
    """``a, b and 3 more``."""
    return listing([*names[:most], *([f"{len(names) - most:,} more"] if len(names) > most else [])])


def counted(count: int, noun: str) -> str:
    """``1 word``, ``2,000 words``."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def byte_size(size: float) -> str:
    """A size in decimal units: ``411.5 MB``."""
    for unit, factor in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= factor:
            return f"{size / factor:.1f} {unit}"
    return f"{size:.0f} B"
