"""What to try in place of a word that a vocabulary lacks."""

import re
import unicodedata
from typing import NamedTuple

from embexplore._support.text import listing, quote
from embexplore.vectors.vocabulary import Vocabulary, fold, without_accents

_MOST_SUGGESTIONS = 4
# ConceptNet's paths, subword markers, and part-of-speech or sense tags.
_DECORATION = r"^(?:/c/[\w-]+/|/en/|ENTITY/|Ġ|▁|##)|(?:[_|][A-Z]+|</w>|\.[a-z]\.\d\d)$"


class Remedy(NamedTuple):
    advice: str  # The end of the sentence that says that a word is unknown.
    command_hint: str = ""


def remedy_for(vocabulary: Vocabulary, text: str, skipped: frozenset[str]) -> Remedy:
    """None of the `skipped` words is suggested."""

    def are_known(words: list[str]) -> bool:
        return all(vocabulary.key_for(word) or vocabulary.key_for(without_accents(word)) for word in words)

    parts = re.split(r"(?<=\w) ?[+*-] ?(?=\w)", text)
    if len(parts) > 1 and are_known(parts):
        return Remedy("for arithmetic, put spaces around +, - and *.")
    suggestions = [word for word in _similar_words(vocabulary, text) if word not in skipped]
    is_several = " " in text and are_known(text.split(" "))
    if is_several and not any(_plain(word) == _plain(text) for word in suggestions):
        return Remedy("ask about one word, or join words with + or -.", "To measure two words, use pair.")
    advice = (
        did_you_mean(suggestions)
        if suggestions
        else "check its spelling, or load more words or another model."
    )
    if vocabulary.token_scheme is not None:
        return Remedy(f"a token table holds only common words whole; {advice}")
    return Remedy(advice)


def did_you_mean(words: list[str]) -> str:
    """Words that differ only in Unicode form look alike, and are named once."""
    distinct = list(dict.fromkeys(unicodedata.normalize("NFC", word) for word in words))
    return f"did you mean {listing([quote(word) for word in distinct[:_MOST_SUGGESTIONS]], 'or')}?"


def _plain(key: str) -> str:
    """Without decoration, case or accents, and with spaces between the words of a phrase."""
    return re.sub("_|::", " ", without_accents(fold(re.sub(_DECORATION, "", key))))


def _similar_words(vocabulary: Vocabulary, text: str) -> list[str]:
    """First those that differ only in decoration, case or accents, and then those a slip of the hand away."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA, JaroWinkler

    words = [word for word, _ in vocabulary.whole_words()]
    wanted = _plain(text)
    stem = wanted.partition(" ")[0]  # A quick test spares most words the slow one.
    same = [word for word in words if stem in without_accents(word).lower() and _plain(word) == wanted]

    most_edits = 1 if len(text) < 5 else 2
    close = []
    for spelling in dict.fromkeys([text, without_accents(text)]):
        found = process.extract(spelling, words, scorer=OSA.distance, score_cutoff=most_edits, limit=None)
        close += [(edits, -JaroWinkler.similarity(spelling, word), place) for word, edits, place in found]
    return list(dict.fromkeys([*same, *(words[place] for _, _, place in sorted(close))]))[:_MOST_SUGGESTIONS]
