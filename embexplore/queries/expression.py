"""Reads arithmetic on words: ``king - man + woman``, ``0.5 * cat + dog``."""

import math
import re

from embexplore._support.text import quote
from embexplore.errors import QueryError

# A slide or a paper has the typographic minus and times signs.
_SIGNS = {"+": 1.0, "-": -1.0, "−": -1.0, "–": -1.0}
_TIMES = ("*", "×")
OPERATORS = (*_SIGNS, *_TIMES)
_LARGEST_WEIGHT = 1e30


def parse_expression(text: str) -> list[tuple[float, str]]:
    """Each term's weight and word. An operator where a word is due is that word."""
    tokens = re.split(r"[ \t]+", text.strip(" \t\r\n"))
    sign = 1.0
    if len(tokens) > 1 and tokens[0] in _SIGNS and tokens[1] not in OPERATORS:
        sign = _SIGNS[tokens.pop(0)]

    terms: list[tuple[float, list[list[str]]]] = [(sign, [[]])]  # A term's factors, each of several tokens.
    for token in tokens:
        factors = terms[-1][1]
        if not factors[-1] or token not in OPERATORS:
            factors[-1].append(token)
        elif token in _TIMES:
            factors.append([])
        else:
            terms.append((_SIGNS[token], [[]]))
    if not terms[-1][1][-1]:
        raise QueryError(f"{quote(text)} ends in an operator: add a word, as in 'king - man + woman'.")
    return [_weighted(sign, [" ".join(factor) for factor in factors]) for sign, factors in terms]


def _weighted(sign: float, factors: list[str]) -> tuple[float, str]:
    if len(factors) == 1:
        return sign, factors[0]
    if len(factors) == 2:
        for number, word in (factors, factors[::-1]):
            if (weight := _weight(number)) is not None:
                return sign * weight, word
    raise QueryError(
        f"{quote(' * '.join(factors))} is not a number times a word: write it as in '0.5 * cat'."
    )


def _weight(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) and abs(number) < _LARGEST_WEIGHT else None
