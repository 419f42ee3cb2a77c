"""Completes the word that is being typed, alone or at the end of an expression."""

import re
from functools import cached_property
from itertools import islice

import numpy as np

from embexplore._support.arrays import Ids
from embexplore.queries.expression import OPERATORS
from embexplore.queries.lookup import RAW_TOKEN, match_as_typed, query_for
from embexplore.vectors.vocabulary import Vocabulary, fold

MOST_COMPLETIONS = 8
_LAST_TERM = re.compile(rf"((?:.* )?[{re.escape(''.join(OPERATORS))}] +)(.+)", re.DOTALL)
_SEPARATOR = "\0"


class Completer:
    """The `skipped` words are offered only when they are typed in full."""

    def __init__(self, vocabulary: Vocabulary, skipped: frozenset[str] = frozenset()) -> None:
        self._vocabulary = vocabulary
        self._skipped = skipped

    def complete(self, text: str) -> list[tuple[str, str]]:
        """Each completion as what stays of `text`, and the word that follows it."""
        text = text.lstrip(" ")
        found = [("", word) for word in self._starting_with(text)] if text else []
        if parts := _LAST_TERM.fullmatch(text):
            found += [(parts[1], word) for word in self._starting_with(parts[2])]
        return found[:MOST_COMPLETIONS]

    def _starting_with(self, prefix: str) -> list[str]:
        """Whole words. In a token table, text that starts like a token is completed as one."""
        vocabulary, scheme = self._vocabulary, self._vocabulary.token_scheme
        exact = [prefix] if match_as_typed(vocabulary, prefix) else []
        if scheme is not None and prefix.startswith(RAW_TOKEN):
            found = [RAW_TOKEN + key for key in self._tokens.starting_with(prefix.removeprefix(RAW_TOKEN))]
        elif scheme is not None and scheme.is_marked(prefix):
            found = [query_for(vocabulary, key) for key in self._tokens.starting_with(prefix)]
        else:
            found = self._words.starting_with(prefix)
        return list(dict.fromkeys([*exact, *found]))

    @cached_property
    def _words(self) -> "_PrefixSearch":
        return _PrefixSearch(
            [word for word, _ in self._vocabulary.whole_words() if word not in self._skipped]
        )

    @cached_property
    def _tokens(self) -> "_PrefixSearch":
        return _PrefixSearch([key for key, _ in self._vocabulary.items()])


class _PrefixSearch:
    """Scans one long string, so that matches come in the file's order, which is often that of frequency."""

    def __init__(self, words: list[str]) -> None:
        self._words, self._ends = "".join(words), _ends_of(words)  # A list of strings takes far more room.
        folded = [_SEPARATOR + fold(word) for word in words]
        self._folded, self._folded_ends = "".join(folded), _ends_of(folded)

    def starting_with(self, prefix: str) -> list[str]:
        found = []
        matches = re.finditer(re.escape(_SEPARATOR + fold(prefix)), self._folded)
        for match in islice(matches, MOST_COMPLETIONS):
            index = int(self._folded_ends.searchsorted(match.start(), side="right"))
            start = self._ends[index - 1] if index else 0
            found.append(self._words[start : self._ends[index]])
        return found


def _ends_of(texts: list[str]) -> Ids:
    return np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
