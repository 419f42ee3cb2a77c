"""What loading hands over: words and their matrix, with whatever else the file had."""

from collections.abc import Callable
from dataclasses import dataclass, field

from embexplore._support.arrays import Float32
from embexplore.vectors.store import Store
from embexplore.vectors.vocabulary import Vocabulary

# Builds a vector for a word outside the vocabulary, or gives None if it has no n-grams.
Subwords = Callable[[str], Float32 | None]


@dataclass(frozen=True)
class Model:
    vocabulary: Vocabulary
    matrix: Float32  # (words, dims): C order, finite, read-only, and mapped where it can be
    name: str  # as the user would call it: a file's name, "hf:owner/name"
    format: str
    store: Store = field(default_factory=Store)
    subwords: Subwords | None = None
    notes: tuple[str, ...] = ()  # what was odd about the file, as first noticed
