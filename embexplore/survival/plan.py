"""Which reductions a study runs, and which of them can share a pass over the rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

from embexplore._support.checks import check_dims
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.reduction import PCA, STUDIED_BY_DEFAULT, SVD, method_of
from embexplore.reduction.method import FitOptions, Method
from embexplore.reduction.rescaling import check_rescale
from embexplore.spaces.base import BaseSpace
from embexplore.survival.sweep import NestedSweep, Sweep

SEEDS = 5  # For a quick method that uses the seed.
SHORTENING, CENTRING = "shortening", "centring"
_LADDER = (2, 5, 10, 25, 50, 100, 200, 400, 800, 1600, 3200)


class Setting(NamedTuple):
    """One row of a study."""

    method: str
    dims: int
    rescale: str | None = None
    control: str | None = None  # The cause that this row isolates.


class Trial(NamedTuple):
    """One pass: a space for each setting. Where there are several seeds, each has a trial of its own."""

    settings: list[Setting]
    sweep: Sweep
    seed_index: int = 0
    seed_count: int = 1


def ladder(width: int) -> list[int]:
    """For 300 dimensions: 2, 5, 10, 25, 50, 100, 150, 200, 300."""
    widths = {step for step in _LADDER if step <= 0.4 * width} | {2, width // 2, 2 * width // 3, width}
    return sorted(dims for dims in widths if min(2, width - 1) <= dims <= width and dims)


class Plan:
    """`options` holds all that the fits share, which is everything but the width."""

    def __init__(
        self,
        space: BaseSpace,
        method: Any,
        dims: int | Sequence[int] | None,
        rescale: str | None,
        options: FitOptions,
    ) -> None:
        self._space = space
        self._options = options
        check_rescale(rescale)
        widths = _widths(dims, space.dims)
        self._settings = {
            one: [Setting(name, width, rescale) for width in widths] for one, name in _methods(method).items()
        }
        if method is None and rescale is None:
            self._add_controls([width for width in widths if width < space.dims])

    def _add_controls(self, narrower: list[int]) -> None:
        restored = [Setting(f"{SVD.name}+rescale", width, "original", SHORTENING) for width in narrower]
        centred = Setting(PCA.name, self._space.dims, control=CENTRING)
        self._settings[SVD] += restored
        self._settings[PCA] = [*self._settings[PCA][: len(narrower)], centred]

    def run(self, observe: Callable[[Trial], None]) -> None:
        with progress("Studying", len(self._settings)) as advance_methods:
            for method, settings in self._settings.items():
                trials = self._trials(method, settings)
                with progress("Studying", len(trials)) as advance:
                    for make_trial in trials:
                        observe(make_trial())
                        advance(1)
                advance_methods(1)

    def _trials(self, method: Method, settings: list[Setting]) -> list[Callable[[], Trial]]:
        """A fit may hold a whole matrix, so each is made only when its turn comes."""
        seed_count = SEEDS if method.uses_seed and not method.is_slow else 1
        passes = [settings] if method.widths_nest else [[setting] for setting in settings]
        return [
            partial(self._trial, method, together, seed_index, seed_count)
            for together in passes
            for seed_index in range(seed_count)
        ]

    def _trial(self, method: Method, settings: list[Setting], seed_index: int, seed_count: int) -> Trial:
        options = replace(self._options, seed=(self._options.seed + seed_index) % 2**32)
        spaces = [self._space.reduced(method, replace(options, dims=s.dims), s.rescale) for s in settings]
        sweep = NestedSweep(spaces) if method.widths_nest else Sweep(spaces)
        return Trial(settings, sweep, seed_index, seed_count)


def _widths(dims: int | Sequence[int] | None, width: int) -> list[int]:
    if dims is None:
        return ladder(width)
    asked = [dims] if isinstance(dims, Integral | int | str) else dims
    if not (widths := sorted({check_dims(one, width) for one in asked})):
        raise OptionError("is empty: give at least one, or leave it out.", option="dims")
    return widths


def _methods(given: Any) -> dict[Method, str]:
    """Each method with its name in the study. Two transformers of one class are told apart by a prime."""
    if given is None:
        given = STUDIED_BY_DEFAULT
    elif not isinstance(given, list | tuple):
        given = [given]
    if not given:
        raise OptionError("is empty: give at least one, or leave it out.", option="method")
    names: dict[Method, str] = {}
    for method in dict.fromkeys(map(method_of, given)):
        name = method.name
        while name in names.values():
            name += "'"
        names[method] = name
    return names
