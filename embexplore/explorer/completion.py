"""Completes the word that is being typed, alone or at the end of an expression."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from embexplore._support.arrays import Ids
from embexplore.queries.expression import OPERATORS
from embexplore.vectors.vocabulary import Vocabulary, fold

MOST_COMPLETIONS = 8
_LAST_TERM = re.compile(rf"((?:.* )?[{re.escape(''.join(OPERATORS))}] +)(.+)", re.DOTALL)
_SEPARATOR = "\0"


class Completer:
    """Scans one long string, so that matches come in the file's order, which is often that of frequency."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def complete(self, text: str) -> list[tuple[str, str]]:
        """Each completion as what stays of `text`, and the word that follows it."""
        text = text.lstrip(" ")
        found = [("", word) for word in self._starting_with(text)] if text else []
        if parts := _LAST_TERM.fullmatch(text):
            found += [(parts[1], word) for word in self._starting_with(parts[2])]
        return found[:MOST_COMPLETIONS]

    def _starting_with(self, prefix: str) -> list[str]:
        exact = [prefix] if prefix in self._vocabulary else []
        return list(dict.fromkeys([*exact, *islice(self._scan(prefix), MOST_COMPLETIONS)]))

    def _scan(self, prefix: str) -> Iterator[str]:
        text, starts, aliases = self._index
        words = len(self._vocabulary)
        for match in re.finditer(re.escape(_SEPARATOR + fold(prefix)), text):
            index = int(starts.searchsorted(match.start(), side="right")) - 1
            yield self._vocabulary[index] if index < words else aliases[index - words]

    @cached_property
    def _index(self) -> tuple[str, Ids, list[str]]:
        """Every folded key after a separator, where each starts, and the keys that are aliases."""
        keys = [key for key, _ in self._vocabulary.items()]
        folded = [_SEPARATOR + fold(key) for key in keys]
        sizes = np.fromiter(map(len, folded), np.int64, len(folded))
        return "".join(folded), sizes.cumsum() - sizes, keys[len(self._vocabulary) :]
