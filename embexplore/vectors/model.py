"""What loading hands over: words and their matrix, with whatever else the file had."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from embexplore._support.arrays import Float32
from embexplore._support.ledger import NO_INPUTS, Inputs
from embexplore.vectors.store import Store
from embexplore.vectors.vocabulary import Vocabulary

# Builds a vector for a word outside the vocabulary, or gives None if it has no n-grams.
Subwords = Callable[[str], Float32 | None]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    vocabulary: Vocabulary
    matrix: Float32  # (words, dims): C order, finite, read-only, and mapped where it can be
    name: str  # as the user would call it: a file's name, "hf:owner/name"
    format: str
    store: Store = field(default_factory=Store)
    subwords: Subwords | None = None
    notes: tuple[str, ...] = ()  # what was odd about the file, as first noticed
    files: Inputs = NO_INPUTS  # what it was read from, which no output may replace
    undecoded: Mapping[str, bytes] = field(default_factory=dict)  # the file's bytes, for words with escapes
