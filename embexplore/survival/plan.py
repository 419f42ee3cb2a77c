"""Which reductions a study runs, and which of them can share a pass over the rows."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from embexplore._support.checks import check_dims
from embexplore._support.text import counted
from embexplore.codecs import codec_named
from embexplore.codecs.codec import Codec
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.reduction import PCA, STUDIED_BY_DEFAULT, SVD, default_dims, method_of
from embexplore.reduction.method import FitOptions, Method
from embexplore.reduction.rescaling import check_rescale
from embexplore.spaces.base import BaseSpace
from embexplore.survival.sweep import Sweep, nested_sweep

SEEDS = 5  # For a quick method that uses the seed.
SHORTENING, CENTRING = "shortening", "centring"
_BITS_LADDER = (1, 2, 4)  # For each dimension, in a codec that comes in any size.
_LADDER = (2, 5, 10, 25, 50, 100, 200, 400, 800, 1600, 3200)


class Setting(NamedTuple):
    """One row of a study."""

    method: str
    dims: int
    rescale: str | None = None
    control: str | None = None  # The cause that this row isolates.
    dtype: str | None = None  # Where the vectors are then rounded,
    bytes_per_word: int | None = None  # and to what size.
    changes_nothing: bool = False  # Such as a rotation. It is no evidence for either metric.


def lengths_restored(dims: int) -> Setting:
    """The shortening control."""
    return Setting(f"{SVD.name}+rescale", dims, "original", SHORTENING)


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


def usual_width(widths: Iterable[int], full_width: int) -> int:
    """The one nearest to the default, of which a verdict speaks."""
    return min(widths, key=lambda dims: abs(dims - default_dims(full_width)))


class Plan:
    """The settings of each method. Those under None are only rounded. `options` is for every width's fit.

    `method` is one, a list, a mapping from names, or None for the default ones.
    """

    def __init__(
        self,
        space: BaseSpace,
        options: FitOptions,
        *,
        method: Any,
        dims: int | Sequence[int] | None,
        rescale: str | None,
        dtype: str | Sequence[str] | None,
        sizes: int | Sequence[int] | None,
    ) -> None:
        self._space = space
        self._options = options
        check_rescale(rescale)
        codecs = [] if dtype is None else list(dict.fromkeys(map(codec_named, _listed(dtype, "dtype"))))
        asked_sizes = None if sizes is None else _listed(sizes, "bytes")
        if asked_sizes and all(len(codec.sizes(space.dims)) == 1 for codec in codecs):
            raise OptionError("has no effect without a dtype that comes in any size.", option="bytes")

        self._settings: dict[Method | None, list[Setting]] = {}
        if codecs and method is None and dims is None and rescale is None:
            ladder_sizes = sorted({-(-space.dims * bits // 8) for bits in _BITS_LADDER})
            self._settings[None] = _rounded([Setting("", space.dims)], codecs, asked_sizes or ladder_sizes)
            return
        widths = ladder(space.dims) if dims is None else _widths(dims, space.dims)
        if dims is None and asked_sizes:  # The ladder is ours, so it must suit the sizes that the user gave.
            widths = [width for width in widths if _can_take(codecs, width, asked_sizes)] or [space.dims]
        for name, one in methods_by_name(method).items():
            settings = [Setting(name, width, rescale) for width in widths]
            if codecs:
                settings = _rounded(settings, codecs, asked_sizes)
            elif one.is_lossless_at_full_width and widths[-1] == space.dims and rescale != "unit":
                settings[-1] = settings[-1]._replace(changes_nothing=True)
            self._settings.setdefault(one, []).extend(settings)

    @property
    def methods(self) -> list[Method]:
        return [method for method in self._settings if method is not None]

    def add_controls(self) -> None:
        """svd with lengths restored and, beside pca, centring alone."""
        plain = self._settings.get(SVD, [])
        if not plain or any(one != Setting(SVD.name, one.dims) for one in plain if not one.changes_nothing):
            raise OptionError(
                "explains svd's result: name svd among the methods, with no rescaling or rounding.",
                option="controls",
            )
        full = self._space.dims
        self._settings[SVD] = plain + [lengths_restored(one.dims) for one in plain if one.dims < full]
        if PCA in self._settings:
            narrower = [one for one in self._settings[PCA] if one.dims < full]
            self._settings[PCA] = [*narrower, Setting(self._settings[PCA][0].method, full, control=CENTRING)]

    def run(self, observe: Callable[[Trial], None]) -> None:
        with progress("Studying", len(self._settings)) as advance_methods:
            for method, settings in self._settings.items():
                trials = self._trials(method, settings)
                with progress("Studying", len(trials)) as advance:
                    for make_trial in trials:
                        observe(make_trial())
                        advance(1)
                advance_methods(1)

    def _trials(self, method: Method | None, settings: list[Setting]) -> list[Callable[[], Trial]]:
        """A fit may hold a whole matrix, so each is made only when its turn comes."""
        seed_count = SEEDS if method and method.uses_seed and not method.is_slow else 1
        shares_a_pass = method and method.widths_nest and settings[0].dtype is None
        shared = [setting for setting in settings if shares_a_pass and not setting.changes_nothing]
        passes = [shared, *([setting] for setting in settings if setting not in shared)]
        return [
            partial(self._trial, method, together, seed_index, seed_count)
            for together in filter(None, passes)
            for seed_index in range(seed_count)
        ]

    def _trial(
        self, method: Method | None, settings: list[Setting], seed_index: int, seed_count: int
    ) -> Trial:
        seed = (self._options.seed + seed_index) % 2**32
        spaces = [self._space_for(method, setting, seed) for setting in settings]
        return Trial(
            settings, nested_sweep(spaces) if len(spaces) > 1 else Sweep(spaces), seed_index, seed_count
        )

    def _space_for(self, method: Method | None, setting: Setting, seed: int) -> BaseSpace:
        space = self._space
        if method is not None and not setting.changes_nothing:
            space = space.reduced(
                method, replace(self._options, dims=setting.dims, seed=seed), setting.rescale
            )
        if setting.dtype is not None and setting.bytes_per_word is not None:
            space = space.stored_as(codec_named(setting.dtype), setting.bytes_per_word)
        return space


def _listed(given: Any, option: str) -> list[Any]:
    """One value or several."""
    if isinstance(given, str) or not isinstance(given, Sequence | np.ndarray):
        return [given]
    if not len(given):
        raise OptionError("is empty: give at least one, or leave it out.", option=option)
    return list(given)


def _widths(dims: int | Sequence[int], width: int) -> list[int]:
    return sorted({check_dims(one, width) for one in _listed(dims, "dims")})


def _can_take(codecs: list[type[Codec]], width: int, sizes: list[int]) -> bool:
    choices = (codec.sizes(width) for codec in codecs)
    return all(size in choice for choice in choices if len(choice) > 1 for size in sizes)


def _rounded(settings: list[Setting], codecs: list[type[Codec]], sizes: list[int] | None) -> list[Setting]:
    """Each setting in each codec. One that comes in any size is taken at each of `sizes`, or at its usual one."""
    rounded = []
    for codec in codecs:
        has_choice = len(codec.sizes(max(setting.dims for setting in settings))) > 1
        for size in dict.fromkeys(sizes) if sizes and has_choice else [None]:
            storage = codec.name if size is None else f"{codec.name} in {counted(size, 'byte')}"
            rounded += [
                setting._replace(
                    method=f"{setting.method}+{storage}" if setting.method else storage,
                    dtype=codec.name,
                    bytes_per_word=codec.checked_size(setting.dims, size),
                )
                for setting in settings
            ]
    return rounded


def methods_by_name(given: Any) -> dict[str, Method]:
    """Two transformers of one class are told apart by a prime."""
    if isinstance(given, Mapping):
        return {name: method_of(one) for name, one in given.items()}
    methods: dict[str, Method] = {}
    for method in dict.fromkeys(
        map(method_of, _listed(STUDIED_BY_DEFAULT if given is None else given, "method"))
    ):
        name = method.name
        while name in methods:
            name += "'"
        methods[name] = method
    return methods
