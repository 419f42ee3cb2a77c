"""Finds the row that a typed word means, and says how it was read."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from embexplore._support.arrays import Ids
from embexplore._support.text import counted, quote
from embexplore.errors import OptionError, UnknownWordError
from embexplore.feedback import notice
from embexplore.queries.remarks import Remark
from embexplore.queries.suggestions import did_you_mean, remedy_for
from embexplore.vectors.vocabulary import Vocabulary, fold

RAW_TOKEN = "token:"  # In a token table, what follows this is a key, exactly as it stands.


class Match(NamedTuple):
    key: str  # A row's own word, or an alias.
    row: int
    by: Literal["exact", "token", "respelt", "piece"]


def match(vocabulary: Vocabulary, text: str) -> Match | None:
    """The word as typed; or else in another case or form; or else, in a token table, as a piece of a word."""
    if found := match_as_typed(vocabulary, text):
        return found
    if any(match_as_typed(source, text) for source in vocabulary.sources):
        return None  # One of two models has this very word, so no other may stand in for it.
    if (key := vocabulary.key_like(text)) is not None:
        return Match(key, vocabulary.index(key), "respelt")
    if (scheme := vocabulary.token_scheme) is not None:
        for key in (scheme.spelling(text), text):
            if (row := vocabulary.row_of(key)) is not None:
                return Match(key, row, "piece")
    return None


def match_as_typed(vocabulary: Vocabulary, text: str) -> Match | None:
    """In a token table, plain text is a whole word. Text with the tokenizer's mark, or ours, is a token."""
    scheme, key = vocabulary.token_scheme, text
    if scheme is not None and text.startswith(RAW_TOKEN):
        key = text.removeprefix(RAW_TOKEN)
    elif scheme is not None and not (scheme.is_marked(text) and text in vocabulary):
        if (token := vocabulary.key_for(text)) is None:
            return None
        return Match(token, vocabulary.index(token), "exact" if token == text else "token")
    row = vocabulary.row_of(key)
    return None if row is None else Match(key, row, "exact")


def query_for(vocabulary: Vocabulary, key: str) -> str:
    """The text to type for exactly this key: the key itself, unless that would be read as something else."""
    found = match_as_typed(vocabulary, key)
    return key if found is not None and found.key == key else RAW_TOKEN + key


def is_borrowed(vocabulary: Vocabulary, found: Match) -> bool:
    """Whether the key is an alias of a different word, and not just of itself in another case."""
    return vocabulary.alias_count > 0 and fold(vocabulary[found.row]) != fold(found.key)


def remarks_on_match(vocabulary: Vocabulary, text: str, found: Match) -> list[Remark]:
    remarks = []
    if found.by != "exact":
        typed, used = quote(text), quote(found.key)
        lacks = "is not in the vocabulary" if vocabulary.token_scheme is None else "has no whole-word token"
        sentences = {
            "token": f"{typed} is read as the token {used}.",
            "respelt": f"{typed} {lacks} as typed: using {used}.",
            "piece": f"{typed} {lacks}: using {used}, which can be a piece of a word.",
        }
        remarks.append(Remark(found.by, sentences[found.by], text, found.key))
    if is_borrowed(vocabulary, found):
        remarks.append(borrowed_remark(vocabulary, text, found))
    return remarks


def borrowed_remark(vocabulary: Vocabulary, text: str, found: Match) -> Remark:
    lender = vocabulary[found.row]
    sentence = f"{quote(found.key)} has no vector of its own: it shares that of {quote(lender)}"
    others = [word for word in vocabulary.own_words_like(found.key) if word != lender]
    return Remark(
        "borrowed", f"{sentence}; {did_you_mean(others)}" if others else f"{sentence}.", text, lender
    )


def subwords_remark(text: str) -> Remark:
    sentence = f"{quote(text)} is not in the vocabulary: its vector is built from subwords."
    return Remark("subwords", sentence, text)


def unknown_word_error(
    vocabulary: Vocabulary, text: str, source: str, skipped: frozenset[str]
) -> UnknownWordError:
    advice, command_hint = remedy_for(vocabulary, text, skipped)
    return UnknownWordError(
        f"{quote(text)} is not among the {len(vocabulary):,} words ({source}): {advice}",
        command_hint=command_hint,
    )


def rows_of(vocabulary: Vocabulary, words: Iterable[str], *, option: str) -> Ids:
    """The distinct rows of a list of words, in row order. Unknown words are left out, with a notice."""
    return np.unique([found.row for found in match_list(vocabulary, words, option=option).values()])


def match_list(vocabulary: Vocabulary, words: Iterable[str], *, option: str) -> dict[str, Match]:
    """The known words of a list, in its order, with one notice for each kind of thing that befell others."""
    if isinstance(words, str):
        raise OptionError(f"is the one string {quote(words)}: give a list of words.", option=option)
    refuse_table(words, option=option)
    matches = {word: match(vocabulary, word) for word in map(str, words)}
    known = {word: found for word, found in matches.items() if found is not None}
    missing = [word for word in matches if word not in known]
    if not known:
        example = f", such as {quote(missing[0])}" if missing else ""
        raise OptionError(
            f"None of the listed words is in the vocabulary{example}: list words that are, one a line."
        )

    lacking = "that the two models do not share" if vocabulary.sources else "that the vocabulary lacks"
    respelt = [word for word, found in known.items() if found.by == "respelt"]
    pieces = [word for word, found in known.items() if found.by == "piece"]
    borrowed = [word for word, found in known.items() if is_borrowed(vocabulary, found)]
    _notice_of(missing, "Left out", lacking)
    _notice_of(respelt, "Matched", "apart from case or form")
    _notice_of(pieces, "Matched", "only to a piece of a word")
    _notice_of(borrowed, "Matched", "to another word's vector")
    return known


def _notice_of(words: list[str], verb: str, how: str) -> None:
    if words:
        notice(f"{verb} {counted(len(words), 'listed word')} {how}, such as {quote(words[0])}.")


def refuse_table(words: object, *, option: str) -> None:
    """Going through a DataFrame or the like would give its columns' names, and not its words."""
    if getattr(words, "columns", None) is not None:
        raise OptionError("is a table: give one of its columns, as in table['word'].", option=option)
