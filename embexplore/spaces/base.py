"""A vocabulary with its rows, and the spaces that are derived from it. `Space` adds the user's methods."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.text import counted
from embexplore.codecs.codec import Codec
from embexplore.codecs.rounded import RoundedRows
from embexplore.reduction import reduce_rows
from embexplore.reduction.method import Caveat, FitOptions, Method
from embexplore.reduction.projection import PointMap, ProjectedRows, Projection
from embexplore.reduction.result import Reduction
from embexplore.vectors.model import Model, Subwords
from embexplore.vectors.rows import MatrixRows, Rows, SubsetRows
from embexplore.vectors.vocabulary import Vocabulary


class Preparation(NamedTuple):
    """What --center and --normalize did to the loaded vectors."""

    before: BaseSpace
    projection: Projection


@dataclass(frozen=True, eq=False, repr=False)
class BaseSpace:
    model: Model  # What was loaded, before any change.
    vocabulary: Vocabulary
    rows: Rows
    subwords: Subwords | None
    changes: tuple[str, ...] = ()  # What was done to the loaded vectors, for the title.
    preparation: Preparation | None = None
    parent: BaseSpace | None = None  # None in an original space.
    from_parent: PointMap | None = None  # None also where the method has no map.
    reduction: Reduction | None = None  # The last one, even if rounding came after it.
    fitted: Reduction | None = None  # The last that was fitted to neighbours, whatever came after it.

    @staticmethod
    def of(model: Model) -> BaseSpace:
        return BaseSpace(model, model.vocabulary, MatrixRows(model.matrix, model.store), model.subwords)

    def __len__(self) -> int:
        return self.rows.count

    def __contains__(self, word: object) -> bool:
        return word in self.vocabulary

    @property
    def dims(self) -> int:
        return self.rows.dims

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def title(self) -> str:
        """``300 dimensions``, or ``svd, 50 dimensions``."""
        return ", ".join([*self.changes, counted(self.dims, "dimension")])

    @property
    def caveat(self) -> Caveat | None:
        """What every result about this space must say beside its figures."""
        caveat = self.fitted.caveat if self.fitted else None
        if caveat is not None and isinstance(self.rows, RoundedRows):
            text = f"{caveat.text} Those figures are from before the rounding to {self.rows.codec.name}."
            return caveat._replace(text=text)
        return caveat

    @property
    def origin(self) -> BaseSpace:
        """The earliest space from which maps lead here. It has a parent only if some method had no map."""
        return self.parent.origin if self.parent is not None and self.from_parent else self

    @property
    def loaded(self) -> BaseSpace:
        """As `origin`, but also back through centring and normalising."""
        preparation = self.origin.preparation
        return self.origin if preparation is None else preparation.before.loaded

    def from_origin(self, points: Floats) -> Float64:
        """Carry points (…, origin's dims) into this space."""
        if self.parent is None or self.from_parent is None:
            return np.asarray(points, dtype=np.float64)
        return self.from_parent(self.parent.from_origin(points))

    def from_model(self, points: Floats) -> Float64:
        """Carry points (…, model's dims) into this space, through centring and normalising too."""
        if (preparation := self.origin.preparation) is not None:
            points = preparation.projection(preparation.before.from_model(points))
        return self.from_origin(points)

    def reduced(self, method: Method, options: FitOptions, rescale: str | None = None) -> BaseSpace:
        reduction = reduce_rows(self.rows, method, options, rescale)
        return self._child(reduction.after, reduction.point_map, str(reduction), reduction)

    def stored_as(self, codec: type[Codec], bytes_per_word: int | None = None) -> BaseSpace:
        """The rows as a file would give them back. Vectors that are not rows are not rounded."""
        rows = RoundedRows(self.rows, codec, bytes_per_word)
        return self._child(rows, partial(np.asarray, dtype=np.float64), codec.name, self.reduction)

    def prepared(self, *, center: bool = False, normalize: bool = False) -> BaseSpace:
        """A new original space: these vectors less their mean, and then at unit length."""
        if not (center or normalize):
            return self
        mean = self.rows.mean if center else None
        projection = Projection(self.dims, mean=mean, rescale="unit" if normalize else None)
        store = self.rows.store.within("centred" if center else "uncentred")
        done = [word for word, asked in (("centred", center), ("normalised", normalize)) if asked]
        return BaseSpace(
            self.model,
            self.vocabulary,
            ProjectedRows(self.rows, projection, store),
            _carried_subwords(self.subwords, projection),
            changes=(" and ".join(done),),
            preparation=Preparation(self, projection),
            fitted=self.fitted,
        )

    def subset(self, ids: Ids, vocabulary: Vocabulary, *, keep_subwords: bool) -> BaseSpace:
        """Some rows as an original space, under the words of `vocabulary`. A centred space is centred anew."""
        if self.preparation is not None:
            before, projection = self.preparation
            part = before.subset(ids, vocabulary, keep_subwords=keep_subwords)
            return part.prepared(center=projection.mean is not None, normalize=projection.rescale is not None)
        subwords = self.subwords if keep_subwords else None
        # With every row in its place, the rows keep their cached lengths and fits.
        rows = self.rows if np.array_equal(ids, np.arange(len(self))) else SubsetRows(self.rows, ids)
        return BaseSpace(self.model, vocabulary, rows, subwords, self.changes, fitted=self.fitted)

    def _child(
        self, rows: Rows, from_parent: PointMap | None, change: str, reduction: Reduction | None
    ) -> BaseSpace:
        return BaseSpace(
            self.model,
            self.vocabulary,
            rows,
            _carried_subwords(self.subwords, from_parent),
            changes=(change,) if self.parent is None else (*self.changes, change),
            parent=self,
            from_parent=from_parent,
            reduction=reduction,
            fitted=reduction if reduction and reduction.method.fits_neighbors else self.fitted,
        )


def _carried_subwords(subwords: Subwords | None, point_map: PointMap | None) -> Subwords | None:
    return partial(_carried, subwords, point_map) if subwords and point_map else None


def _carried(subwords: Subwords, point_map: PointMap, word: str) -> Float32 | None:
    vector = subwords(word)
    return None if vector is None else point_map(vector[None])[0].astype(np.float32)
