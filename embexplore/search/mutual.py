"""Every row's nearest rows. A tile serves both its rows and its columns, which halves the products."""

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
        # Each block is a fair sample, so that searching it against itself gives its rows good first floors.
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

    def _scan(self, down_ids: Ids, across_ids: Ids) -> Candidates:
        down = SortedBlock(self._rows[down_ids], down_ids, self.k)
        across = SortedBlock(self._rows[across_ids], across_ids, self.k, grouped=False)

        def scan_chunk(chunk: slice) -> list[Candidates]:
            # Sorted by length, the chunk's queries are also one band of rows.
            own, part = across.bands, np.s_[..., 0, 0, chunk, None, None]
            band = Bands.of(own.ids[part], own.lengths[part], own.eligible[part])
            tile, forward = self.multiply_and_filter(
                down, band.ids.ravel(), lambda dtype: across.directions(dtype)[chunk]
            )
            if down_ids is across_ids:
                return [forward]
            turned = Tile.of(tile.products.reshape(-1, band.ids.size).T, band, tile.margin)
            return [forward, self.prefilter(turned, down.bands.ids.ravel())]

        return Candidates.joined(
            [found for chunk in spans(len(across_ids), TILE_QUERIES) for found in scan_chunk(chunk)]
        )
