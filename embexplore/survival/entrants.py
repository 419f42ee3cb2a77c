"""What a study compares with the original: methods that it fits, and spaces that the user brings."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from embexplore._support.text import quote
from embexplore.errors import OptionError
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.reduction import fit_options, method_of
from embexplore.reduction.method import Method
from embexplore.spaces.base import BaseSpace
from embexplore.survival.plan import methods_by_name


class Entrants(NamedTuple):
    original: BaseSpace  # On the words that all of `spaces` have, so that all face the same search.
    spaces: dict[str, BaseSpace]
    methods: dict[str, Method] | None  # None stands for the default ones.
    second_model: str | None = None  # Its name, where the study is of two models and not of a reduction.


def entrants_of(space: BaseSpace, against: Any, method: Any, *, has_dims: bool, seed: int) -> Entrants:
    """Either of `against` and `method` may map names to spaces and transformers."""
    if against is not None and not isinstance(against, Mapping):
        if method is not None:
            raise OptionError("takes the reductions' place: leave out what describes them.", option="against")
        return _single(pair_up(space, against))
    if against is None and method is None:
        return Entrants(space, {}, None)

    given = _by_name(against, method)
    original, spaces = _on_shared_words(
        space, {n: one for n, one in given.items() if isinstance(one, BaseSpace)}
    )
    methods = {}
    for name, one in given.items():
        if isinstance(one, str | Method) or (has_dims and name not in spaces):
            methods[name] = method_of(one)
        elif name not in spaces:  # A transformer's own settings say its width.
            options = fit_options(original.rows, None, seed=seed)
            spaces[name] = original.reduced(method_of(one, sets_width=False), options)
    return Entrants(original, spaces, methods)


def _single(pairing: Pairing) -> Entrants:
    after = pairing.after
    if pairing.is_reduction:
        return Entrants(pairing.before, {", ".join(after.changes) or "no change": after}, {})
    return Entrants(pairing.before, {"against": after}, {}, after.name)


def _by_name(against: Mapping[str, Any] | None, method: Any) -> dict[str, Any]:
    listed = method if method is None or isinstance(method, Mapping) else methods_by_name(method)
    given: dict[str, Any] = {}
    for name, one in [*(listed or {}).items(), *(against or {}).items()]:
        if str(name) in given:
            raise OptionError(f"Two reductions are called {quote(str(name))}: give one another name.")
        if isinstance(one, np.ndarray):
            raise OptionError(f"{quote(str(name))} is a matrix: give it words with Space(words, matrix).")
        given[str(name)] = one
    if not given:
        raise OptionError("There is nothing to study: name at least one space or transformer.")
    return given


def _on_shared_words(
    original: BaseSpace, spaces: Mapping[str, BaseSpace]
) -> tuple[BaseSpace, dict[str, BaseSpace]]:
    aligned: dict[str, BaseSpace] = {}
    for name, space in spaces.items():
        pairing = pair_up(original, space)
        original = pairing.before
        if pairing.given_ids is not None:
            aligned = {
                earlier: one.subset(pairing.given_ids[0], original.vocabulary, keep_subwords=False)
                for earlier, one in aligned.items()
            }
        aligned[name] = pairing.after
    return original, aligned
