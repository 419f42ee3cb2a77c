"""Measures the map's words under the page's settings, in the background. The page colours them as they come."""

import base64
import time
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from embexplore._support.text import visible
from embexplore.display.result import Record
from embexplore.explorer.derivation import Derivation
from embexplore.explorer.jobs import JobRunner
from embexplore.explorer.session import Session
from embexplore.explorer.settings import Settings
from embexplore.explorer.watcher import Watcher
from embexplore.feedback import progress
from embexplore.queries.pairing import pair_up
from embexplore.survival.map.counts import NeighborCounts

COLORINGS_KEPT = 32  # Whole or in part, so that the slider goes back at once. Each takes under a megabyte.
_SECONDS_BETWEEN_LOOKS = 0.1


@dataclass
class _Coloring:
    measured: NeighborCounts
    where: str | None = None  # The second space, as in "neighbours kept after svd, 50 dimensions".
    caveat: str | None = None


class Colorings(JobRunner[None]):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._kept = lru_cache(COLORINGS_KEPT)(lambda _derivation, k: _Coloring(NeighborCounts(k)))

    def work(self, settings: Settings, watcher: Watcher) -> None:
        watcher.begin_stage("Colouring", 0, 0)
        with progress("Waiting", None) as advance:
            while self._session.unfitted(settings):  # Only the user starts a slow fit.
                time.sleep(_SECONDS_BETWEEN_LOOKS)
                advance(0)
        pairing = pair_up(self._session.space, self._session.second(settings))
        after, coloring = pairing.after, self._coloring(settings)
        coloring.where = visible(f"after {after.title}" if pairing.is_reduction else f"in {after.name}")
        coloring.caveat = visible(after.caveat.text) if after.caveat else None
        watcher.begin_stage("Colouring", 0, 1)
        coloring.measured.measure(pairing)

    def status(self) -> Record:
        if (job := self.job) is None:
            return {"state": "idle"}
        status = job.status()  # First, so that one which says "done" has every count.
        coloring = self._coloring(job.settings)
        unfitted = self._session.unfitted(job.settings) if job.state == "running" else None
        return status | {
            "unfitted": unfitted.title if unfitted else None,
            "k": job.settings.k,
            "where": coloring.where,
            "caveat": coloring.caveat,
            "counts": base64.b64encode(coloring.measured.counts.astype(np.uint8).tobytes()).decode(),
        }

    def _coloring(self, settings: Settings) -> _Coloring:
        return self._kept(Derivation.of(settings), settings.k)
