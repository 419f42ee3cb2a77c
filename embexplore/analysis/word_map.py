"""Chosen words laid out in two dimensions, with how far that layout can be trusted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from embexplore._support.arrays import Float64
from embexplore._support.checks import check_seed, one_of
from embexplore._support.text import counted, quote
from embexplore.analysis.layout import principal_places
from embexplore.errors import OptionError, QueryError
from embexplore.queries.lookup import match_list, query_for
from embexplore.queries.query import points_of, resolve_word
from embexplore.queries.remarks import Remark, remarks_on
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.metrics import EUCLIDEAN, directions_of, lengths_of

LAYOUTS = ("pca", "tsne")
MOST_WORDS = 2000


@dataclass(frozen=True, eq=False)
class WordMap:
    words: list[str]
    places: Float64  # (words, 2)
    arrows: list[tuple[int, int]]  # From and to, as places in `words`.
    # Along each axis, as a share of these words' own. None for t-SNE.
    variance_shown: tuple[float, float] | None
    arrow_cosine: float | None  # The mean cosine between two of the arrows, in the full space.
    # Their total length here, as a share of that in the full space. None for t-SNE.
    arrows_shown: float | None
    remarks: tuple[Remark, ...]


def word_map_of(
    space: BaseSpace, words: Iterable[str], arrows: Iterable[Sequence[str]], *, layout: str, seed: int
) -> WordMap:
    """The layout is fitted on these words alone. The arrows' words are among them, listed or not."""
    one_of("layout", layout, LAYOUTS)
    check_seed(seed)
    pairs = [_checked_pair(arrow) for arrow in arrows]
    asked = dict.fromkeys([*words, *(word for pair in pairs for word in pair)])
    if len(asked) > MOST_WORDS:
        raise QueryError(f"A map holds at most {MOST_WORDS:,} words, not {len(asked):,}: give fewer.")
    queries = [resolve_word(space, word) for word in asked]
    if len(queries) < (fewest := 4 if layout == "tsne" else 2):
        raise QueryError(
            f"A {layout} map cannot place {counted(len(queries), 'word')}: give at least {fewest}."
        )

    vectors = points_of(space, queries, EUCLIDEAN)
    if not np.ptp(vectors, axis=0).any():
        raise QueryError(
            f"These words all have the vector of {quote(queries[0].label)}: add a different one."
        )
    index = {word: place for place, word in enumerate(asked)}
    ends = list(dict.fromkeys((index[start], index[end]) for start, end in pairs))
    places, shown = principal_places(vectors)
    tails, tips = np.array(ends, dtype=np.int64).reshape(-1, 2).T
    offsets = vectors[tips] - vectors[tails]
    full, flat = (float(lengths_of(arrows).sum()) for arrows in (offsets, places[tips] - places[tails]))
    return WordMap(
        [query.label for query in queries],
        places if layout == "pca" else _tsne_places(vectors, places, seed),
        ends,
        shown if layout == "pca" else None,
        _mean_cosine(offsets),
        flat / full if full and layout == "pca" else None,
        remarks_on((remark for query in queries for remark in query.remarks), space),
    )


def known_words(space: BaseSpace, words: Sequence[str], *, option: str) -> list[str]:
    """In the list's order. Unknown words are left out, and others respelt, with one notice for each kind."""
    vocabulary = space.vocabulary
    known = []
    for word, found in match_list(vocabulary, words, option=option).items():
        if found.by == "respelt":
            known.append(vocabulary.word_of(found.key) or query_for(vocabulary, found.key))
        else:
            known.append(word)
    return known


def _checked_pair(arrow: Sequence[str]) -> tuple[str, str]:
    if isinstance(arrow, str) or len(arrow) != 2:
        raise OptionError(
            f"holds {quote(str(arrow))}: give pairs, as in [('man', 'woman')].", option="arrows"
        )
    if arrow[0] == arrow[1]:
        raise QueryError(f"An arrow from {quote(str(arrow[0]))} to itself has no direction: give two words.")
    return arrow[0], arrow[1]


def _tsne_places(vectors: Float64, start: Float64, seed: int) -> Float64:
    from sklearn.manifold import TSNE

    # t-SNE wants a tiny start. The noise parts twins, and gives each seed its own layout.
    start = (start / start[:, 0].std() + np.random.default_rng(seed).normal(0, 0.1, start.shape)) * 1e-4
    method = "exact" if len(vectors) <= 200 else "barnes_hut"
    perplexity = float(np.clip((len(vectors) - 1) / 3, 1.5, 30))
    fitted = TSNE(perplexity=perplexity, init=start, method=method, random_state=seed)
    return np.asarray(fitted.fit_transform(vectors), dtype=np.float64)


def _mean_cosine(offsets: Float64) -> float | None:
    if len(offsets) < 2:
        return None
    directions = directions_of(offsets)
    total, own = np.square(directions.sum(axis=0)).sum(), np.square(directions).sum()
    return float((total - own) / (len(offsets) * (len(offsets) - 1)))
