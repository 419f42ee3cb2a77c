"""Which words embexplore may put forward by itself, as labels, examples or suggestions.

The bundled sample is shown in classrooms, so its slurs and obscenities are skipped: `data/README.md` credits
the lists. Nothing is skipped in the user's own models, in a list of neighbours, or in a measurement.
"""

from functools import cache

import numpy as np

from embexplore._support.arrays import Mask
from embexplore.loading.bundled import SAMPLE_NAME, bundled_file
from embexplore.spaces.base import BaseSpace


def skipped_words(space: BaseSpace) -> frozenset[str]:
    return _sample_skipped_words() if space.name == SAMPLE_NAME else frozenset()


def may_pick(space: BaseSpace) -> Mask:
    """For each row, whether its word may be put forward."""
    allowed = np.ones(len(space), dtype=bool)
    for word in skipped_words(space):
        if (row := space.vocabulary.row_of(word)) is not None:
            allowed[row] = False
    return allowed


@cache
def _sample_skipped_words() -> frozenset[str]:
    return frozenset(bundled_file("english-30k-skipped.txt").read_text(encoding="utf-8").split())
