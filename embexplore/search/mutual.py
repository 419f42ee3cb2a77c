"""Every row's nearest rows.

The cosine of a with b is also that of b with a. So each pair of blocks is multiplied only once, and the product
fills the lists of both blocks' rows. That halves the work.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from embexplore._support.arrays import Ids
from embexplore._support.parallel import in_parallel, spans
from embexplore.feedback import progress
from embexplore.search.candidates import Candidates
from embexplore.search.hits import Hits
from embexplore.search.prefilter import Bands, SortedBlock, Tile
from embexplore.search.tiles import BLOCK_ROWS, TILE_QUERIES, BatchSearch, even_spans
from embexplore.vectors.metrics import Metric
from embexplore.vectors.rows import Rows


class MutualSearch(BatchSearch):
    """A row counts among its own `k` nearest."""

    def __init__(self, rows: Rows, metrics: Sequence[Metric], k: int) -> None:
        super().__init__(rows.__getitem__, rows.__getitem__, rows.lengths, rows.dims, metrics, k)
        self._rows = rows

    def run(self) -> list[Hits]:
        # Each block is first searched against itself. As a random sample, it gives its rows good first floors.
        shuffled = np.random.default_rng(0).permutation(self._rows.count)
        largest = int(np.clip(self._rows.count // 8, BLOCK_ROWS // 4, BLOCK_ROWS))
        blocks = [np.sort(shuffled[span]) for span in even_spans(self._rows, largest)]
        pairs = sorted(combinations(range(len(blocks)), 2), key=lambda pair: pair[1] - pair[0])
        with progress("Searching", len(blocks) + len(pairs)) as advance:
            for tasks in ([(ids, ids) for ids in blocks], [(blocks[a], blocks[b]) for a, b in pairs]):
                for candidates in in_parallel(lambda task: self._scan(*task), tasks):
                    self.top_k.admit(candidates)
                    advance(1)
            return self.top_k.hits()

    def _scan(self, first_ids: Ids, second_ids: Ids) -> Candidates:
        """Candidates from the first block for the second's lists, and from the second for the first's."""
        first = SortedBlock(self._rows[first_ids], first_ids, self._lengths[first_ids], self.k)
        second = SortedBlock(
            self._rows[second_ids], second_ids, self._lengths[second_ids], self.k, grouped=False
        )

        def scan_chunk(chunk: slice) -> list[Candidates]:
            # The second block is sorted by length, so a chunk of it can stand as one band with one group.
            own, part = second.bands, np.s_[..., 0, 0, chunk, None, None]
            band = Bands.of(own.ids[part], own.lengths[part], own.eligible[part])
            tile, for_second = self.multiply_and_filter(
                first, band.ids.ravel(), lambda dtype: second.directions(dtype)[chunk]
            )
            if first_ids is second_ids:
                return [for_second]
            transposed = Tile.of(tile.cosines.reshape(-1, band.ids.size).T, band, tile.margin)
            return [for_second, self.prefilter(transposed, first.bands.ids.ravel())]

        return Candidates.joined(
            [found for chunk in spans(len(second_ids), TILE_QUERIES) for found in scan_chunk(chunk)]
        )
