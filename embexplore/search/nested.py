"""Searches whose directions are the first columns of the same coordinates.

Each width's products are those of the width before, plus a few columns. So all cost little more than the widest.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from embexplore._support.arrays import Float32, Float64, Floats, Ids
from embexplore._support.parallel import spans
from embexplore.search.candidates import Candidates
from embexplore.search.prefilter import SortedBlock, Tile, block_lengths, tile_buffer
from embexplore.search.tiles import TILE_QUERIES, TileSearch
from embexplore.vectors.metrics import directions_of, inverse_of
from embexplore.vectors.rows import cosine_margin

# Below this width, multiplying afresh is cheaper than adding and rescaling a tile.
NARROWEST_SHARED = 64
# Outside these bounds float32 underflows, and its rounding is no longer relative.
_LEAST_SHARE, _SHORTEST, _LONGEST = 1e-9, 1e-10, 1e30


class NestedSearches:
    """Each search's vectors point as the first `widths[i]` coordinates do, up to float32 rounding."""

    def __init__(self, searches: Sequence[TileSearch], widths: Sequence[int], points: Floats) -> None:
        self._searches = searches
        self._widths = widths
        self._edges = [0, *sorted({width for width in widths if width >= NARROWEST_SHARED})]
        self._applies = sum(width >= NARROWEST_SHARED for width in widths) > 1
        if self._applies:
            points = points[:, : self._edges[-1]]
            self._directions = directions_of(points).astype(np.float32)
            self._shares = self._shares_of(self._directions)
            self._applies = _suits(block_lengths(points), self._shares)

    def scan(self, coordinates: Floats, blocks: Sequence[Float32], ids: Ids) -> list[Candidates]:
        """`blocks` holds each search's own rows."""
        shared = self._scan_together(coordinates, blocks, ids) if self._applies else {}
        return [
            shared[index] if index in shared and search.dtype is np.float32 else search.scan(block, ids)
            for index, (search, block) in enumerate(zip(self._searches, blocks, strict=True))
        ]

    def _scan_together(
        self, coordinates: Floats, blocks: Sequence[Float32], ids: Ids
    ) -> dict[int, Candidates]:
        lengths = {
            index: block_lengths(rows)
            for index, rows in enumerate(blocks)
            if self._widths[index] >= NARROWEST_SHARED and self._searches[index].dtype is np.float32
        }
        if not lengths:
            return {}
        # One order serves all widths. By their sum of lengths, no width's bands are far off.
        widest = coordinates[:, : self._edges[-1]].astype(np.float32)
        block = SortedBlock(widest, ids, self._searches[0].k, by=np.sum(list(lengths.values()), axis=0))
        directions = block.directions(np.float32)
        shares = self._shares_of(directions)
        if not _suits(block.bands.lengths, shares):
            return {}
        # After each step, the tile is in terms of unit rows of that width.
        inverse_shares = inverse_of(shares)
        columns = [
            directions[:, start:stop] * inverse.astype(np.float32)[:, None]
            for (start, stop), inverse in zip(pairwise(self._edges), inverse_shares, strict=True)
        ]
        carries = (shares[:-1] * inverse_shares[1:]).astype(np.float32)[:, :, None]
        all_bands = {index: block.bands_of(blocks[index], own) for index, own in lengths.items()}

        found: dict[int, list[Candidates]] = {index: [] for index in all_bands}
        for chunk in spans(len(self._directions), TILE_QUERIES):
            queries = np.arange(chunk.start, chunk.stop)
            total, part = (
                tile_buffer(name, len(directions), len(queries), np.float32) for name in ("total", "products")
            )
            for step, (start, stop) in enumerate(pairwise(self._edges)):
                np.matmul(columns[step], self._directions[chunk, start:stop].T, out=part if step else total)
                if step:
                    total *= carries[step - 1]
                    total += part
                # A query with no length yet has only zero products, which any scale leaves so.
                scale = np.where(self._shares[step, chunk] > 0, self._shares[step, chunk], 1.0)
                tile = Tile.of(total, block.bands, 2 * cosine_margin(stop, np.float32), scale)
                for index, bands in all_bands.items():
                    if self._widths[index] == stop:
                        found[index].append(
                            self._searches[index].prefilter(tile._replace(bands=bands), queries)
                        )
        return {index: Candidates.joined(parts) for index, parts in found.items()}

    def _shares_of(self, directions: Floats) -> Float64:
        """(step, vector): the length of each unit vector's first coordinates."""
        squares = [block_lengths(directions[:, start:stop]) ** 2 for start, stop in pairwise(self._edges)]
        return np.sqrt(np.cumsum(squares, axis=0))


def _suits(lengths: Float64, shares: Float64) -> bool:
    """A zero share may be a tiny one that underflowed, so only zero vectors may have it."""
    sound = (lengths.ravel() > _SHORTEST) & (lengths.ravel() < _LONGEST) & (shares[0] > _LEAST_SHARE)
    return bool((sound | (lengths.ravel() == 0)).all())
