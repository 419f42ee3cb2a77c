"""Lays out the map in the background, once, and hands it to the page."""

import base64
import hashlib

import numpy as np

from embexplore.display.result import Record
from embexplore.explorer.answers import shown
from embexplore.explorer.jobs import JobRunner
from embexplore.explorer.session import Session
from embexplore.explorer.settings import Settings
from embexplore.explorer.watcher import Watcher
from embexplore.spaces.picking import may_pick
from embexplore.survival.map.layout import JUDGED_NEIGHBORS, is_laid_out, layout_of
from embexplore.vectors.store import Store


class Layouts(JobRunner[Record]):
    """The layout is of the first space, so no setting changes it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def start(self, settings: Settings) -> None:
        if self.job is None or self.job.state == "failed":
            super().start(settings)
        if (job := self.job) is not None and is_laid_out(self._session.searched, self._store()):
            job.join()  # It only has to be read, so the page need not ask twice.

    def status(self) -> Record:
        if (job := self.job) is None:
            return {"state": "idle"}
        return job.status() | {"layout": job.outcome}

    def work(self, settings: Settings, watcher: Watcher) -> Record:
        space = self._session.searched
        layout = layout_of(space, self._store())
        return {
            "words": [shown(word) for word in space.vocabulary.take(layout.ids)],
            "rows": layout.ids.tolist(),
            "positions": base64.b64encode(layout.positions.astype("<f4").tobytes()).decode(),
            "skipped": np.flatnonzero(~may_pick(space)[layout.ids]).tolist(),
            "zero_vectors": len(space.rows.zero_ids),
            "kept": layout.kept,
            "judged_neighbors": JUDGED_NEIGHBORS,
        }

    def _store(self) -> Store:
        """The words that two models share have no store of their own, so their map goes in the first's."""
        store, against = self._session.space.rows.store, self._session.against
        if against is None or against.given_ids is None:
            return store
        return store.within("shared-" + hashlib.sha256(against.given_ids[0].tobytes()).hexdigest()[:16])
