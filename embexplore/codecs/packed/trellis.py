"""Viterbi's search for the stream of bits whose values lie nearest to a row."""

from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from embexplore._support.arrays import Float32, Floats, Ids
from embexplore._support.parallel import spans

# The innermost loops run over this many rows, a fixed number, so that they compile to vector instructions.
_LANES = 64
# The search keeps every choice until its last axis. Stopping now and then bounds that memory, and costs little.
_AXES_AT_ONCE = 512
_UNREACHABLE = np.float32(1e30)
_HIGHEST = np.iinfo(np.int32).max


def best_windows(targets: Floats, values: Float32, widths: Ids) -> NDArray[np.uint16]:
    """(rows, axes): the windows whose `values` (axes, windows) have the least squared distance to `targets`.

    An axis's window is the one before it, with as many new bits shifted in as its width.
    """
    count, axes = targets.shape
    windows = np.empty((axes, count + -count % _LANES), np.uint16)
    last = np.zeros(windows.shape[1], np.uint16)
    padded = np.zeros((axes, windows.shape[1]), np.float32)
    padded[:, :count] = targets.T
    for part in spans(axes, _AXES_AT_ONCE):
        # A state is what the next axis keeps of a window. After the last there is only one.
        states = np.append(values.shape[1] >> widths[part][1:], 1)
        choices = np.empty((states.sum(), _LANES), np.uint16)
        for lanes in spans(windows.shape[1], _LANES):
            _search(padded[part, lanes].copy(), values[part], widths[part], states, last[lanes], choices)
            windows[part, lanes] = _trace_back(choices, widths[part], states, values.shape[1])
        last = windows[part.stop - 1]
    return windows[:, :count].T


@numba.njit(nogil=True, cache=True, fastmath={"contract"})
def _search(targets: Any, values: Any, widths: Any, states: Any, start: Any, choices: Any) -> None:
    """From the windows `start`, put in `choices` the cheapest way into each state of each axis, in turn."""
    axes, size = values.shape
    costs = np.full((size, _LANES), _UNREACHABLE)
    next_costs = np.empty((size, _LANES), np.float32)
    target = np.empty(_LANES, np.float32)
    best = np.empty(_LANES, np.int32)
    for lane in range(_LANES):
        costs[np.int64(start[lane]) % (size >> widths[0]), lane] = 0

    first = 0
    for axis in range(axes):
        state_count, width, own_values = states[axis], np.uint64(widths[axis]), values[axis]
        options = size // state_count  # The windows that lead to one state differ in their oldest bits.
        for lane in range(_LANES):
            target[lane] = targets[axis, lane]
        for state in range(state_count):
            for lane in range(_LANES):
                best[lane] = _HIGHEST
            for option in range(options):
                window = np.uint64(option * state_count + state)
                value, before = own_values[window], window >> width
                for lane in range(_LANES):
                    error = target[lane] - value
                    # Positive floats sort as their bits do. With the option in the lowest bits, one
                    # minimum finds both the least cost and the option that has it.
                    cost = np.float32(costs[before, lane] + error * error).view(np.int32)
                    # With & and |, numba would widen to 64 bits, and fit half as many lanes in a register.
                    marked = np.bitwise_or(np.bitwise_and(cost, np.int32(-options)), np.int32(option))
                    best[lane] = min(best[lane], marked)
            place = np.uint64(first + state)
            for lane in range(_LANES):
                next_costs[state, lane] = np.int32(best[lane]).view(np.float32)
                choices[place, lane] = best[lane]
        costs, next_costs = next_costs, costs
        first += state_count


@numba.njit(nogil=True, cache=True)
def _trace_back(choices: Any, widths: Any, states: Any, size: int) -> Any:
    """(axes, lanes): the windows on the way that ends cheapest."""
    windows = np.empty((len(widths), _LANES), np.uint16)
    state = np.zeros(_LANES, np.int64)
    first = len(choices)
    for axis in range(len(widths) - 1, -1, -1):
        first -= states[axis]
        for lane in range(_LANES):
            option = np.int64(choices[first + state[lane], lane])  # Its higher bits are those of the cost.
            window = (option * states[axis] + state[lane]) & (size - 1)
            windows[axis, lane] = window
            state[lane] = window >> widths[axis]
    return windows
