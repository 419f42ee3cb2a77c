"""Long work in the background, which the page starts, polls and may cancel: a study, or a slow fit."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from threading import Event, Lock, Thread
from typing import Generic, TypeVar

from embexplore.display.result import Record
from embexplore.errors import EmbexploreError
from embexplore.explorer.answers import failure_message
from embexplore.explorer.settings import Settings
from embexplore.explorer.watcher import CancelledError, Watcher
from embexplore.feedback import listening

Outcome = TypeVar("Outcome")
Work = Callable[[Settings, Watcher], Outcome]

_SECONDS_TO_STOP = 3.0


class Job(Thread, Generic[Outcome]):
    def __init__(self, work: Work[Outcome], settings: Settings, earlier: Thread | None) -> None:
        super().__init__(name="embexplore-job", daemon=True)
        self.settings = settings
        self.state = "running"  # Then "done" or "failed".
        self.outcome: Outcome | None = None
        self.cancelled = Event()
        self.watcher = Watcher(self.cancelled)
        self._work = work
        self._earlier = earlier
        self._message: str | None = None

    def run(self) -> None:
        if self._earlier is not None:
            self._earlier.join()  # It was told to stop, and two at once would double the memory.
            self._earlier = None
        try:
            with listening(self.watcher):
                self.outcome = self._work(self.settings, self.watcher)
            self.state = "done"
        except CancelledError:
            pass
        except Exception as error:  # The page must hear of any failure, or it would wait for ever.
            if not isinstance(error, EmbexploreError | MemoryError) and not self.cancelled.is_set():
                logging.getLogger("embexplore").exception("The explorer's background work failed.")
            self._message = failure_message(error)
            self.state = "failed"

    def status(self) -> Record:
        return {
            "state": self.state,
            "step": self.watcher.step,
            "fraction": self.watcher.fraction,
            "message": self._message,
            "notices": list(self.watcher.notices),
            "settings": self.settings.parameters(),
        }


class JobRunner(ABC, Generic[Outcome]):
    """Does one kind of work, one job at a time. A new job cancels the last."""

    def __init__(self) -> None:
        self._latest: Job[Outcome] | None = None
        self._lock = Lock()

    @abstractmethod
    def work(self, settings: Settings, watcher: Watcher) -> Outcome:
        """Runs in the job's own thread."""

    @abstractmethod
    def status(self) -> Record:
        """What the page polls."""

    @property
    def job(self) -> Job[Outcome] | None:
        """The latest, running or finished, unless it was cancelled."""
        job = self._latest
        return None if job is None or job.cancelled.is_set() else job

    def start(self, settings: Settings) -> None:
        with self._lock:
            self.cancel()
            job = Job(self.work, settings, self._latest)
            job.start()
            self._latest = job

    def cancel(self) -> None:
        if (job := self._latest) is not None and job.state == "running":
            job.cancelled.set()

    def close(self) -> None:
        self.cancel()
        if self._latest is not None:
            self._latest.join(_SECONDS_TO_STOP)
