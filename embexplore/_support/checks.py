"""Argument checks whose messages name the value and what is allowed."""

from collections.abc import Collection
from numbers import Integral

from embexplore._support.text import listing, quote
from embexplore.errors import OptionError


def whole_number(name: str, value: object, least: int, most: int | None = None, *, why: str = "") -> int:
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if least <= number and (most is None or number <= most):
            return number
    allowed = f"of {least:,} or more" if most is None else f"from {least:,} to {most:,}"
    raise OptionError(f"is {value!r}: give a whole number {allowed}{why and f' ({why})'}.", option=name)


def one_of(name: str, value: object, allowed: Collection[str]) -> str:
    if isinstance(value, str) and value in allowed:
        return value
    raise OptionError(f"is {quote(str(value))}: choose {listing(list(allowed), 'or')}.", option=name)


def check_dims(dims: object, width: int) -> int:
    return whole_number("dims", dims, 1, width, why="the width of these vectors")


def check_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**32 - 1)
