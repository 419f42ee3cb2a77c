"""`Space`, the facade: a `BaseSpace` with a method for each thing that users do with one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from embexplore._support.arrays import Float32, Float64
from embexplore._support.text import counted
from embexplore.codecs import codec_named
from embexplore.loading import load_model, model_from_arrays
from embexplore.queries.query import QueryLike, checked_vectors, vector_of
from embexplore.reduction import fit_options, method_of
from embexplore.spaces.base import BaseSpace

if TYPE_CHECKING:
    from pathlib import Path

    from numpy.typing import ArrayLike, DTypeLike

    from embexplore.analysis.info import Info
    from embexplore.analysis.neighbors import Neighbors


class Space(BaseSpace):
    """Words and their vectors: ``Space(words, matrix)`` with one row of the matrix for each word."""

    def __init__(self, words: Iterable[str] | BaseSpace, matrix: ArrayLike | None = None) -> None:
        """Given a `BaseSpace` alone, it is that space with these methods."""
        if isinstance(words, BaseSpace) and matrix is None:
            base = words
        else:
            base = BaseSpace.of(model_from_arrays(words, matrix))  # type: ignore[arg-type]
        super().__init__(*(getattr(base, field.name) for field in fields(BaseSpace)))

    @cached_property
    def words(self) -> list[str]:
        """One word for each row."""
        return list(self.vocabulary)

    @cached_property
    def vectors(self) -> Float32:
        """(words, dims), read-only. On a reduced space this is the one thing that makes a whole copy."""
        return self.rows.matrix()

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocabulary)

    def __getitem__(self, word: str) -> Float32:
        """One word's vector."""
        return vector_of(self, word)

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
        query_vectors: Any = None,
    ) -> Iterator[Neighbors]:
        """One list for each query and metric, in that order. With neither kind of query, every word is one.

        `query_vectors` are new vectors of the same model: a matrix, a space, or anything that `load` opens.
        """
        from embexplore.analysis.near import near_many

        return near_many(
            self,
            queries,
            k,
            [metric] if isinstance(metric, str) else metric,
            among,
            cosmul,
            query_vectors=query_vectors,
        )

    def info(self) -> Info:
        from embexplore.analysis.info import describe

        return describe(self)

    def reduce(
        self,
        dims: int | None = None,
        method: Any = None,
        *,
        seed: int = 0,
        rescale: str | None = None,
        k: int = 10,
        metric: str | None = None,
    ) -> Space:
        """The same words in fewer dimensions: by default 50, or half the width where that is smaller.

        `method` is a name ("svd" by default), or a scikit-learn transformer, of which a copy is fitted.
        `rescale` then sets each word's length: "original" or "unit". A method that is fitted to neighbours
        keeps each word's `k` nearest, under both metrics or under `metric`.
        """
        options = fit_options(self.rows, dims, seed=seed, k=k, metric=metric)
        return Space(self.reduced(method_of(method, sets_width=dims is not None), options, rescale))

    def prepared(self, *, center: bool = False, normalize: bool = False) -> Space:
        return Space(super().prepared(center=center, normalize=normalize))

    def rounded(self, dtype: str, *, bytes: int | None = None) -> Space:
        """The vectors as they come back from a file that stores them in `dtype`. `bytes` sets a word's size."""
        return Space(self.stored_as(codec_named(dtype), bytes))

    def save(
        self,
        path: str | PathLike[str],
        *,
        dtype: DTypeLike = "float32",
        bytes: int | None = None,
        force: bool = False,
    ) -> list[Path]:
        """Write the format that the name asks for, and give the files written. Only `force` replaces one."""
        from embexplore.writing import save

        return save(self, path, dtype=dtype, bytes_per_word=bytes, force=force)

    def save_projection(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Store the map from the loaded vectors to these as plain arrays in an .npz, for use on new vectors."""
        from embexplore.writing import save_projection

        save_projection(self, path, force=force)

    def to_gensim(self) -> Any:
        """A gensim ``KeyedVectors`` with a copy of the vectors."""
        from embexplore.writing import to_gensim

        return to_gensim(self)

    def project(self, points: ArrayLike) -> Float64:
        """Carry one vector or many from the model, as its file has them, into this space."""
        return self.from_model(checked_vectors(self.loaded, points))


def load(
    source: str | PathLike[str] | Any = None,
    *,
    labels: str | PathLike[str] | None = None,
    limit: int | None = None,
    encoding: str | None = None,
    word_column: str | None = None,
    vector_column: str | None = None,
    normalize: bool = False,
    center: bool = False,
) -> Space:
    """Open a vector file, a folder, a model's name or a gensim ``KeyedVectors``; by default, the sample.

    `labels` names a file of words for a matrix that has none, and `limit` takes only the first words. In a
    table, `word_column` and `vector_column` each take a heading, or a column's number from 1.
    """
    model = load_model(
        source,
        labels=labels,
        limit=limit,
        encoding=encoding,
        word_column=word_column,
        vector_column=vector_column,
    )
    return Space(BaseSpace.of(model)).prepared(center=center, normalize=normalize)
