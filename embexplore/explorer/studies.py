"""Runs one study at a time in the background, while the page polls."""

import logging
from threading import Event, Lock, Thread

from embexplore.display.result import Record
from embexplore.errors import EmbexploreError
from embexplore.explorer.answers import failure_message, study_record
from embexplore.explorer.commands import Commands
from embexplore.explorer.session import Session
from embexplore.explorer.settings import Settings
from embexplore.explorer.watcher import CancelledError, Watcher
from embexplore.feedback import listening
from embexplore.survival.examples import examples
from embexplore.survival.results import Study
from embexplore.survival.study import study

_EXAMPLES_SHARE = 0.1  # Of the progress bar.
_SECONDS_TO_STOP = 3.0


class _Run(Thread):
    def __init__(self, session: Session, settings: Settings, earlier: "_Run | None") -> None:
        super().__init__(name="embexplore-study", daemon=True)
        self.settings = settings
        self.stop = Event()
        self.study: Study | None = None
        self._session = session
        self._earlier = earlier
        self._watcher = Watcher(self.stop)
        self._outcome: Record | None = None

    def run(self) -> None:
        if self._earlier is not None:
            self._earlier.join()  # It was told to stop, and two at once would double the memory.
            self._earlier = None
        try:
            with listening(self._watcher):
                self._outcome = {"state": "done", **self._measure()}
        except CancelledError:
            pass
        except Exception as error:  # The page must hear of any failure, or it would wait for ever.
            if not isinstance(error, EmbexploreError | MemoryError) and not self.stop.is_set():
                logging.getLogger("embexplore").exception("The study failed.")
            self._outcome = {"state": "failed", "message": failure_message(error)}

    def _measure(self) -> Record:
        session, k, seed = self._session, self.settings.k, self.settings.seed
        self._watcher.begin("Measuring neighbours and pairs", share=1 - _EXAMPLES_SHARE)
        self.study = study(session.space, session.against, k=k, seed=seed)
        self._watcher.begin("Finding examples", share=_EXAMPLES_SHARE)
        found = examples(session.space, session.second(self.settings), by="disagreement", k=k, seed=seed)
        return study_record(self.study, found)

    def status(self) -> Record:
        progress = {"state": "running", "step": self._watcher.step, "fraction": self._watcher.fraction}
        known = {"settings": self.settings.to_dict(), "notices": list(self._watcher.notices)}
        return (self._outcome or progress) | known


class Studies:
    """Holds the latest study, running or finished."""

    def __init__(self, session: Session, commands: Commands) -> None:
        self._session = session
        self._commands = commands
        self._latest: _Run | None = None
        self._lock = Lock()

    def start(self, settings: Settings) -> None:
        with self._lock:
            self.cancel()
            run = _Run(self._session, settings, self._latest)
            run.start()
            self._latest = run

    def cancel(self) -> None:
        if (run := self._latest) is not None and run.is_alive():
            run.stop.set()

    def close(self) -> None:
        self.cancel()
        if self._latest is not None:
            self._latest.join(_SECONDS_TO_STOP)

    def status(self) -> Record:
        if (run := self._latest) is None or run.stop.is_set():
            return {"state": "idle"}
        return run.status() | {"command": self._commands.study(run.settings)}

    def finished(self, settings: Settings) -> Study | None:
        run = self._latest
        return (
            run.study if run and (run.settings.k, run.settings.seed) == (settings.k, settings.seed) else None
        )
