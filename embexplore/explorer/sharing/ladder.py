"""The widths on a shared page's slider, and the second space at each."""

from collections.abc import Iterable

from embexplore._support.checks import whole_number
from embexplore.codecs.rounded import RoundedRows
from embexplore.errors import OptionError
from embexplore.explorer.derivation import Derivation
from embexplore.explorer.session import MOST_NUMBERS_ENCODED_UNASKED
from embexplore.explorer.sharing.limits import MOST_WIDTHS, check_widths
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.spaces.base import BaseSpace
from embexplore.survival.plan import ladder


class Ladder:
    """Repeats, at other widths, whatever made the second space of `pairing` from the first."""

    def __init__(self, pairing: Pairing, widths: Iterable[int] | None) -> None:
        self._pairing = pairing
        self.derivation = _derivation_of(pairing)
        others = self._usual_widths() if widths is None else self._checked(check_widths(widths))
        self.widths = sorted({pairing.after.dims, *others})

    def at(self, dims: int) -> Pairing:
        before, step = self._pairing.before, self.derivation
        if dims == self._pairing.after.dims:
            return self._pairing
        assert step is not None
        assert step.method is not None
        after = before.reduced(step.method, step.at_width(dims).options, step.rescale)
        return pair_up(before, after if step.codec is None else after.stored_as(step.codec, step.asked_bytes))

    def _usual_widths(self) -> list[int]:
        """Nothing slow is started unasked. A slow method has the widths that were fitted earlier."""
        space, step = self._pairing.before, self.derivation
        if step is None or step.method is None:
            return []
        if step.codec and step.codec.is_slow and len(space) * space.dims > MOST_NUMBERS_ENCODED_UNASKED:
            return []
        if step.method.is_slow:
            every = sorted(range(1, space.dims + 1), key=lambda dims: abs(dims - step.options.dims))
            ready = [dims for dims in every if step.method.is_ready(space.rows, step.at_width(dims).options)]
            widths = ready[:MOST_WIDTHS]
        else:
            widths = ladder(space.dims)
        if step.codec is None or step.asked_bytes is None:
            return widths
        return [dims for dims in widths if step.asked_bytes in step.codec.sizes(dims)]

    def _checked(self, widths: list[int]) -> list[int]:
        step = self.derivation
        if step is None:
            raise OptionError("needs a second space that is one reduction of the first.", option="widths")
        for dims in widths:
            whole_number("widths", dims, 1, self._pairing.before.dims, why="the width of these vectors")
            if step.codec is not None:
                step.codec.checked_size(dims, step.asked_bytes)
        return widths


def _derivation_of(pairing: Pairing) -> Derivation | None:
    """None unless the second space is one reduction of the first, which may then have been rounded."""
    space: BaseSpace = pairing.after
    codec, asked_bytes = None, None
    if isinstance(space.rows, RoundedRows) and space.parent is not None:
        codec, asked_bytes, space = type(space.rows.codec), space.rows.asked_bytes, space.parent
    reduction = space.reduction
    if reduction is None or reduction.after is not space.rows or reduction.before is not pairing.before.rows:
        return None
    return Derivation(reduction.method, reduction.options, reduction.rescale, codec, asked_bytes)
