"""Which reductions a study runs, grouped so that those of one fit share a pass."""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

from embexplore._support.checks import check_dims, one_of
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.reduction import METHODS, projected_rows
from embexplore.reduction.projection import Projection, check_rescale
from embexplore.space import Space
from embexplore.survival.sweep import Sweep
from embexplore.vectors.rows import Rows

DEFAULT_METHODS = ("svd", "pca", "random")
RANDOM_SEEDS = 5
SHORTENING, CENTRING = "shortening", "centring"
_LADDER = (2, 5, 10, 25, 50, 100, 200, 400, 800, 1600, 3200)


class Setting(NamedTuple):
    method: str
    dims: int
    rescale: str | None = None
    control: str | None = None  # The cause that this row isolates.


class Trial(NamedTuple):
    """Spaces that one pass can search. A random projection takes `parts` trials, one for each seed."""

    settings: list[Setting]
    members: Sequence[Rows]
    sweep: Sweep
    part: int = 0
    parts: int = 1
    rotation: Projection | None = None  # The fit at full width, if its pass should search the original too.


def ladder(width: int) -> list[int]:
    """For 300 dimensions: 2, 5, 10, 25, 50, 100, 150, 200, 300."""
    widths = {step for step in _LADDER if step <= 0.4 * width} | {2, width // 2, 2 * width // 3, width}
    return sorted(dims for dims in widths if min(2, width - 1) <= dims <= width and dims)


class Plan:
    def __init__(
        self, space: Space, method: Any, dims: int | Sequence[int] | None, rescale: str | None, seed: int
    ) -> None:
        self._space = space
        self._seed = seed
        check_rescale(rescale)
        asked = (
            ladder(space.dims) if dims is None else [dims] if isinstance(dims, Integral | int | str) else dims
        )
        widths = sorted({check_dims(width, space.dims) for width in asked})
        methods = (
            DEFAULT_METHODS if method is None else method if isinstance(method, list | tuple) else [method]
        )
        if not widths or not methods:
            raise OptionError(
                "is empty: give at least one, or leave it out.", option="method" if widths else "dims"
            )

        self._families: dict[str, tuple[Any, list[Setting]]] = {}
        for one in methods:
            name = one_of("method", one, METHODS) if isinstance(one, str) else type(one).__name__
            while name in self._families and self._families[name][0] is not one and not isinstance(one, str):
                name += "'"
            self._families[name] = one, [Setting(name, width, rescale) for width in widths]
        if method is None and rescale is None:
            self._add_controls([width for width in widths if width < space.dims])

    def _add_controls(self, narrower: list[int]) -> None:
        self._families["svd"][1].extend(
            Setting("svd+rescale", width, "original", SHORTENING) for width in narrower
        )
        self._families["pca"][1][len(narrower) :] = [Setting("pca", self._space.dims, control=CENTRING)]

    def run(self, observe: Callable[[Trial], None]) -> None:
        groups = [self._trials(method, settings) for method, settings in self._families.values()]
        with progress("Studying", len(groups)) as advance_methods:
            for group in groups:
                with progress("Studying", len(group)) as advance:
                    for make_trial in group:
                        observe(make_trial())
                        advance(1)
                advance_methods(1)

    def _trials(self, method: Any, settings: list[Setting]) -> list[Callable[[], Trial]]:
        """A transformer's output is a whole matrix, so each is made only when its turn comes."""
        if not isinstance(method, str):
            return [partial(self._transformed, method, setting) for setting in settings]
        parts = RANDOM_SEEDS if method == "random" else 1
        self._space.reduce(settings[0].dims, method)  # Fit now, under a progress bar of its own.
        return [partial(self._projected, method, settings, part, parts) for part in range(parts)]

    def _transformed(self, transformer: Any, setting: Setting) -> Trial:
        after = self._space.reduce(setting.dims, transformer, seed=self._seed, rescale=setting.rescale).rows
        return Trial([setting], [after], Sweep(after))

    def _projected(self, method: str, settings: list[Setting], part: int, parts: int) -> Trial:
        rows, seed = self._space.rows, (self._seed + part) % 2**32
        members = [projected_rows(rows, s.dims, method, seed=seed, rescale=s.rescale) for s in settings]
        sweep = Sweep(rows, [member.projection for member in members])
        # Where most columns are multiplied anyway, the rest cost less than a search of the original.
        nearly_full = method == "svd" and 2 * max(s.dims for s in settings) >= rows.dims
        rotation = projected_rows(rows, rows.dims, "svd").projection if nearly_full else None
        return Trial(settings, members, sweep, part, parts, rotation)
