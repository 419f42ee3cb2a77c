"""Turns lines of text into rows of numbers, a chunk at a time, outside the interpreter lock.

NumPy finds where the fields are, and Arrow converts them where they lie. A number is rounded to float64
and then to float32, as gensim does, so both give the same bits.
"""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from embexplore._support.arrays import Float32, Ids, Mask
from embexplore._support.text import counted, quote

_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_IS_GAP = np.isin(np.arange(32), list(b"\t\n\r"))


class Parsed(NamedTuple):
    """The rows of a chunk, up to its first bad line."""

    words: list[bytes]
    matrix: Float32
    lines: int  # passed, blank ones included
    problem: str | None  # with the line after those
    cut_short: bool  # that line is the last, and looks like the start of a good one


def parse_rows(chunk: bytes, dims: int, *, worded: bool, decimal_comma: bool) -> Parsed:
    """Parse lines that each end in `dims` numbers. The chunk starts and ends with a newline."""
    data = np.frombuffer(chunk, np.uint8)
    controls = np.flatnonzero(data < 32)
    gap = data == 32
    gap[controls[_IS_GAP[data[controls]]]] = True
    newlines = controls[data[controls] == 10]
    edges = np.flatnonzero(gap[1:] != gap[:-1])  # In chunk[1:], each field's start and then its end.

    fields_before = np.searchsorted(edges, newlines) // 2
    lines = np.flatnonzero(np.diff(fields_before))  # those that are not blank
    first, stop = fields_before[lines], fields_before[lines + 1]
    surplus = stop - first - dims  # fields that make up the word
    # A word may be empty or all spaces, and then its line starts with a gap.
    fits = (surplus > 0) | ((surplus == 0) & gap[newlines[lines] + 1]) if worded else surplus == 0
    good = len(lines) if fits.all() else int(fits.argmin())
    problem = None
    if good < len(lines):
        problem = (
            f"it has {counted(surplus[good] + dims - worded, 'number')}, where other lines have {dims:,}"
        )

    is_number = np.ones(stop[good - 1] if good else 0, bool)
    is_number[first[:good][surplus[:good] > 0]] = False
    for line in np.flatnonzero(surplus[:good] > 1):
        is_number[first[line] : first[line] + surplus[line]] = False
    fields = _as_arrow(chunk.translate(_SWAP_MARKS) if decimal_comma else chunk, edges, is_number)
    if (values := _converted(fields)) is None:
        bad = bisect_left(
            range(len(is_number)), True, key=lambda at: _converted(fields[: 2 * at + 1]) is None
        )
        good, values = int(np.searchsorted(stop, bad, "right")), _converted(fields[: 2 * bad])
        field = chunk[edges[2 * bad] + 1 : edges[2 * bad + 1] + 1].decode("utf-8", "backslashreplace")
        problem = f"{quote(field)} is not a number like the others, or the line has fewer than {dims:,}"
    passed = len(newlines) - 1 if problem is None else int(lines[good])
    cut_short = passed == len(newlines) - 2 and problem is not None and surplus[good] <= worded
    outcome = passed, problem, bool(cut_short)
    if not good or values is None:
        return Parsed([], np.empty((0, dims), np.float32), *outcome)

    numbers = stop[:good] - dims
    matrix = sliding_window_view(values, dims)[numbers]
    if not worded:
        return Parsed([], matrix, *outcome)
    has_word = surplus[:good] > 0
    starts = np.where(has_word, edges[2 * first[:good]], newlines[lines[:good]]) + 1
    ends = np.where(has_word, edges[2 * numbers - 1] + 1, edges[2 * numbers])
    words = [chunk[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    return Parsed(words, matrix, *outcome)


def _as_arrow(chunk: bytes, edges: Ids, is_number: Mask) -> Any:
    """Fields and gaps in turn, as an array of strings in which all but the numbers are null. No copy."""
    import pyarrow as pa

    valid = np.packbits(is_number.astype("<u2").view(np.uint8), bitorder="little")
    offsets = edges.astype(np.int64, copy=False) if len(edges) else np.zeros(1, np.int64)
    buffers = [pa.py_buffer(valid), pa.py_buffer(offsets), pa.py_buffer(chunk)[1:]]
    return pa.Array.from_buffers(pa.large_binary(), max(0, 2 * len(is_number) - 1), buffers)


def _converted(fields: Any) -> Float32 | None:
    """One value for each field, or None if some field is no number."""
    import pyarrow as pa

    try:
        doubles = fields.cast(pa.float64(), memory_pool=pa.system_memory_pool())
    except (pa.ArrowInvalid, UnicodeDecodeError):
        return None
    with np.errstate(over="ignore", under="ignore"):
        return np.frombuffer(doubles.buffers()[1] or b"", np.float64, len(doubles))[::2].astype(np.float32)
