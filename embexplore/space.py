"""`Space`, the facade over a vocabulary and its rows. A reduced space is just another space."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.text import counted
from embexplore.loading import load_model, model_from_arrays
from embexplore.queries.query import QueryLike, points_of, resolve_word
from embexplore.vectors.metrics import COSINE
from embexplore.vectors.model import Model, Subwords
from embexplore.vectors.rows import MatrixRows, Rows, SubsetRows
from embexplore.vectors.vocabulary import Vocabulary

if TYPE_CHECKING:
    from pathlib import Path

    from numpy.typing import ArrayLike, DTypeLike

    from embexplore.analysis.info import Info
    from embexplore.analysis.near import Neighbors
    from embexplore.reduction import Reduction
    from embexplore.reduction.projection import PointMap


class Space:
    """Words and their vectors: ``Space(words, matrix)`` with one row of the matrix for each word."""

    vocabulary: Vocabulary
    rows: Rows
    subwords: Subwords | None
    model: Model  # What was loaded, before any change.
    parent: Space | None = None
    reduction: Reduction | None = None
    _from_parent: PointMap | None = None
    _changes: tuple[str, ...] = ()

    def __init__(self, words: Iterable[str], matrix: ArrayLike) -> None:
        self._hold(model_from_arrays(words, matrix))

    @classmethod
    def from_model(cls, model: Model) -> Space:
        space = cls.__new__(cls)
        space._hold(model)
        return space

    def _hold(self, model: Model) -> None:
        self.model = model
        self.vocabulary = model.vocabulary
        self.rows = MatrixRows(model.matrix, model.store)
        self.subwords = model.subwords

    @cached_property
    def words(self) -> list[str]:
        """One word for each row."""
        return list(self.vocabulary)

    @cached_property
    def vectors(self) -> Float32:
        """(words, dims), read-only. On a reduced space this is the one thing that makes a whole copy."""
        return self.rows.matrix()

    @property
    def dims(self) -> int:
        return self.rows.dims

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def title(self) -> str:
        """``300 dimensions``, or ``svd, 50 dimensions``."""
        return ", ".join([*self._changes, counted(self.dims, "dimension")])

    @property
    def origin(self) -> Space:
        """The space whose points `project` takes."""
        return self.parent.origin if self.parent is not None and self._from_parent else self

    def __len__(self) -> int:
        return self.rows.count

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocabulary)

    def __contains__(self, word: object) -> bool:
        return word in self.vocabulary

    def __getitem__(self, word: str) -> Float32:
        """One word's vector."""
        return points_of(self, [resolve_word(self, word)], COSINE)[0].astype(np.float32)  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<Space of {counted(len(self), 'word')} ({self.name}): {self.title}>"

    def near(
        self,
        query: QueryLike,
        k: int = 10,
        *,
        metric: str = "cosine",
        among: Iterable[str] | None = None,
        cosmul: bool = False,
    ) -> Neighbors:
        """The `k` nearest words to a word, an expression, a row number, or a vector of the original space."""
        (neighbors,) = self.near_many([query], k, metric=[metric], among=among, cosmul=cosmul)
        return neighbors

    def near_many(
        self,
        queries: Iterable[QueryLike] | None = None,
        k: int = 10,
        *,
        metric: str | Sequence[str] = "cosine",
        among: Iterable[str] | None = None,
        cosmul: bool = False,
    ) -> Iterator[Neighbors]:
        """One list for each query and metric, in that order. Without `queries`, every word is one."""
        from embexplore.analysis.near import near_many

        return near_many(self, queries, k, [metric] if isinstance(metric, str) else metric, among, cosmul)

    def info(self) -> Info:
        from embexplore.analysis.info import describe

        return describe(self)

    def reduce(
        self, dims: int | None = None, method: Any = "svd", *, seed: int = 0, rescale: str | None = None
    ) -> Space:
        """The same words in fewer dimensions: by default 50, or half the width where that is smaller.

        `method` is "svd", "pca", "random", "truncate", or a scikit-learn transformer, of which a copy is
        fitted. `rescale` then sets each word's length: "original" or "unit".
        """
        from embexplore.reduction import reduce_rows

        reduction, from_parent = reduce_rows(self.rows, dims, method, seed=seed, rescale=rescale)
        reduced = self._derive(reduction.after, from_parent, str(reduction))
        reduced.reduction = reduction
        return reduced

    def rounded(self, dtype: str) -> Space:
        """The vectors as they are after being stored in "float16" or "int8"."""
        from embexplore.codecs import RoundedRows

        return self._derive(RoundedRows(self.rows, dtype), partial(np.asarray, dtype=np.float64), dtype)

    def prepared(self, *, center: bool = False, normalize: bool = False) -> Space:
        """A new original space: these vectors less their mean, and then at unit length."""
        if not (center or normalize):
            return self
        from embexplore.reduction import prepared_rows

        rows = prepared_rows(self.rows, center=center, normalize=normalize)
        change = " and ".join(["centred"] * center + ["normalised"] * normalize)
        space = self._derive(rows, rows.projection, change)
        space.parent = None
        return space

    def subset(self, ids: Ids, vocabulary: Vocabulary, *, keep_subwords: bool) -> Space:
        """Some rows as an original space, under the words of `vocabulary`."""
        space = Space.from_model(self.model)
        space.vocabulary, space.rows, space._changes = vocabulary, SubsetRows(self.rows, ids), self._changes
        space.subwords = self.subwords if keep_subwords else None
        return space

    def save(
        self, path: str | PathLike[str], *, dtype: DTypeLike = "float32", force: bool = False
    ) -> list[Path]:
        """Write the format that the name asks for, and give the files written. Only `force` replaces one."""
        from embexplore.writing import save

        return save(self, path, dtype=dtype, force=force)

    def save_projection(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Store the map from the loaded vectors to these as plain arrays in an .npz, for use on new vectors."""
        from embexplore.writing import save_projection

        save_projection(self, path, force=force)

    def to_gensim(self) -> Any:
        """A gensim ``KeyedVectors`` with a copy of the vectors."""
        from embexplore.writing import to_gensim

        return to_gensim(self)

    def project(self, points: Floats) -> Float64:
        """Carry points (…, original dims) from the original space into this one."""
        if self.parent is None or self._from_parent is None:
            return np.asarray(points, dtype=np.float64)
        return self._from_parent(self.parent.project(points))

    def _derive(self, rows: Rows, from_parent: PointMap | None, change: str) -> Space:
        space = Space.from_model(self.model)
        space.vocabulary, space.rows = self.vocabulary, rows
        space.parent, space._from_parent = self, from_parent
        space._changes = (*self._changes, change) if self.parent is not None else (change,)
        space.subwords = (
            partial(_carried, self.subwords, from_parent) if self.subwords and from_parent else None
        )
        return space


def _carried(subwords: Subwords, from_parent: PointMap, word: str) -> Float32 | None:
    vector = subwords(word)
    return None if vector is None else from_parent(vector[None])[0].astype(np.float32)


def load(
    source: str | PathLike[str] | Any = None,
    *,
    labels: str | PathLike[str] | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    normalize: bool = False,
    center: bool = False,
) -> Space:
    """Open a vector file, a folder, a model's name or a gensim ``KeyedVectors``; by default, the sample.

    `labels` names a file of words for a matrix that has none, and `limit` takes only the first words.
    """
    model = load_model(source, labels=labels, limit=limit, encoding=encoding)
    return Space.from_model(model).prepared(center=center, normalize=normalize)
