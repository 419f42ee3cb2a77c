"""Finds the row that a typed word means, or explains why there is none."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Ids
from embexplore._support.text import counted, listing, quote
from embexplore.errors import OptionError, UnknownWordError
from embexplore.feedback import notice
from embexplore.vectors.model import Subwords
from embexplore.vectors.vocabulary import Vocabulary, fold

_MOST_SUGGESTIONS = 4
# ConceptNet's paths, subword markers, and part-of-speech or sense tags.
_DECORATION = r"^(?:/c/[\w-]+/|/en/|ENTITY/|Ġ|▁|##)|(?:[_|][A-Z]+|</w>|\.[a-z]\.\d\d)$"


class Match(NamedTuple):
    row: int | None  # None where the vector has to be built from subwords
    by: str  # "exact", "alias", "spelling" or "subwords"


def match(vocabulary: Vocabulary, subwords: Subwords | None, text: str) -> Match | None:
    if (row := vocabulary.row_of(text)) is not None:
        return Match(row, "exact" if not vocabulary.alias_count or vocabulary[row] == text else "alias")
    if (key := vocabulary.key_like(text)) is not None:
        return Match(vocabulary.row_of(key), "spelling")
    if subwords is not None and subwords(text) is not None:
        return Match(None, "subwords")
    return None


def find(vocabulary: Vocabulary, subwords: Subwords | None, text: str, source: str) -> int | None:
    """The row of `text`, or None if subwords stand in for it. Gives a notice for all but a plain match."""
    found = match(vocabulary, subwords, text)
    if found is None:
        raise UnknownWordError(
            f"{quote(text)} is not among the {len(vocabulary):,} words ({source}): {_remedy(vocabulary, text)}"
        )
    if found.row is None:
        notice(f"{quote(text)} is not in the vocabulary: its vector is built from its subwords.")
    elif found.by == "spelling":
        notice(f"{quote(text)} is not in the vocabulary as typed: using {quote(vocabulary[found.row])}.")
    elif found.by == "alias" and fold(word := vocabulary[found.row]) != fold(text):
        notice(f"{quote(text)} has no vector of its own: it shares that of {quote(word)}.")
    return found.row


def rows_of(vocabulary: Vocabulary, words: Iterable[str], *, option: str) -> Ids:
    """The distinct rows of a list of words, in row order. Unknown words are left out, with a notice."""
    if isinstance(words, str):
        raise OptionError(f"is the one string {quote(words)}: give a list of words.", option=option)
    refuse_table(words, option=option)
    matches = {word: match(vocabulary, None, word) for word in map(str, words)}
    missing = [word for word, found in matches.items() if found is None]
    example = f", such as {quote(missing[0])}" if missing else ""
    if len(missing) == len(matches):
        raise OptionError(
            f"None of the listed words is in the vocabulary{example}: list words that are, one a line."
        )
    if missing:
        notice(f"Left out {counted(len(missing), 'listed word')} that the vocabulary lacks{example}.")
    if respelt := [word for word, found in matches.items() if found and found.by == "spelling"]:
        notice(
            f"Matched {counted(len(respelt), 'listed word')} apart from case or form, such as {quote(respelt[0])}."
        )
    return np.unique([found.row for found in matches.values() if found and found.row is not None])


def refuse_table(words: object, *, option: str) -> None:
    """Going through a DataFrame or the like would give its columns' names, and not its words."""
    if getattr(words, "columns", None) is not None:
        raise OptionError("is a table: give one of its columns, as in table['word'].", option=option)


def _remedy(vocabulary: Vocabulary, text: str) -> str:
    parts = re.split(r"(?<=\w) ?[+*-] ?(?=\w)", text)
    if len(parts) > 1 and all(part in vocabulary for part in parts):
        return "for arithmetic, put spaces around +, - and *."
    suggestions = _suggest(vocabulary, text)
    is_several = " " in text and all(part in vocabulary for part in text.split(" "))
    if is_several and not any(_plain(key) == fold(text) for key in suggestions):
        return "ask about one word, join words with + or -, or measure two with pair."
    if suggestions:
        return f"did you mean {listing([quote(word) for word in suggestions], 'or')}?"
    return "check its spelling, or load more words or another model."


def _plain(key: str) -> str:
    return re.sub("_|::", " ", fold(re.sub(_DECORATION, "", key)))


def _suggest(vocabulary: Vocabulary, text: str) -> list[str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA, JaroWinkler

    keys = [key for key, _ in vocabulary.items()]
    wanted = fold(text)
    stem = wanted.partition(" ")[0]
    decorated = [key for key in keys if stem in key.lower() and _plain(key) == wanted]
    bare = _without_accents(wanted)
    accented = [
        key
        for key in keys
        if len(key) == len(text) and (key if key.isascii() else _without_accents(key)).lower() == bare
    ]
    edits = 1 if len(text) < 5 else 2
    close = process.extract(text, keys, scorer=OSA.distance, score_cutoff=edits, limit=None)
    close.sort(key=lambda found: (found[1], -JaroWinkler.similarity(text, found[0])))
    return list(dict.fromkeys([*decorated, *accented, *(key for key, _, _ in close)]))[:_MOST_SUGGESTIONS]


def _without_accents(text: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))
