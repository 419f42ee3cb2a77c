"""Files that appear whole or not at all."""

import os
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from embexplore._support.ledger import NO_INPUTS, Inputs, Output, claim, note_written
from embexplore._support.paths import user_path
from embexplore._support.signals import signals_postponed, unwinding_on_signals
from embexplore._support.text import visible
from embexplore.errors import FileError

if sys.platform != "win32":
    import fcntl

PathLike: TypeAlias = str | os.PathLike[str]

_DRAFTS = ".embexplore-" + "[0-9a-f]" * 16 + ".part"
_GRACE_SECONDS = 10  # A live draft is unlocked for a moment, just after it is made.


def writable_path(path: PathLike, *, force: bool, role: str = "", inputs: Inputs = NO_INPUTS) -> Path:
    """The path with ``~`` expanded, once a file has been made beside it. Call it before long work.

    `role` tells one output of a command from another, as in "the figure". `inputs` are the files of the
    model that it is made from.
    """
    return writable_paths([path], force=force, role=role, inputs=inputs)[0]


def writable_paths(
    paths: Sequence[PathLike], *, force: bool, role: str = "", inputs: Inputs = NO_INPUTS
) -> list[Path]:
    """`writable_path` for a file and its companions."""
    output = _claimed(paths, role, inputs)
    for target in output.paths:
        with unwinding_on_signals(), _blamed(target), ExitStack() as cleanup:
            _Draft(target, force, cleanup)
    return list(output.paths)


@contextmanager
def atomic_file(
    path: PathLike, *, force: bool, role: str = "", inputs: Inputs = NO_INPUTS
) -> Iterator[BinaryIO]:
    """A seekable file that takes the name `path` only if the block ends well."""
    with atomic_files([path], force=force, role=role, inputs=inputs) as (file,):
        yield file


@contextmanager
def atomic_files(
    paths: Sequence[PathLike], *, force: bool, role: str = "", inputs: Inputs = NO_INPUTS
) -> Iterator[list[BinaryIO]]:
    """Files that belong together. The first appears last, and if one fails the others are put back."""
    output = _claimed(paths, role, inputs)
    with unwinding_on_signals(), _blamed(output.paths[0]), ExitStack() as cleanup:
        drafts = [_Draft(target, force, cleanup) for target in output.paths]
        yield [draft.file for draft in drafts]
        for draft in drafts:
            draft.finish()
        with signals_postponed(), ExitStack() as undo:
            for draft in drafts[1:]:
                draft.publish_undoably(undo)
            drafts[0].publish()
            undo.pop_all()
    note_written(output)


def _claimed(paths: Sequence[PathLike], role: str, inputs: Inputs) -> Output:
    output = Output([user_path(path, "The output") for path in paths], role, inputs)
    claim(output)
    return output


class _Draft:
    """A hidden file beside its target. `cleanup` removes whatever is left of it."""

    def __init__(self, path: Path, force: bool, cleanup: ExitStack) -> None:
        self._path = path
        self._force = force
        self._target = Path(os.path.realpath(path))  # A link stays a link.
        mode = self._mode_to_keep()
        _remove_abandoned_drafts(self._target.parent)
        self._draft = self._target.with_name(f".embexplore-{os.urandom(8).hex()}.part")
        self._backup = self._draft.with_suffix(".old")
        for leftover in (self._draft, self._backup):
            cleanup.callback(_quietly_remove, leftover)
        self.file: BinaryIO = cleanup.enter_context(self._draft.open("xb"))
        _lock(self.file, cleanup)
        if mode is not None:
            with suppress(OSError):  # Some file systems have no permissions.
                self._draft.chmod(mode)

    def finish(self) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())  # Or a power cut could leave an empty file in the old one's place.
        self.file.close()

    def publish(self) -> None:
        if not self._force:
            try:
                os.link(self._draft, self._target)  # Unlike a rename, it never replaces a file.
                return
            except OSError:
                self._claim()
        self._draft.replace(self._target)

    def publish_undoably(self, undo: ExitStack) -> None:
        if self._force and self._target.exists():
            self._target.replace(self._backup)
            undo.callback(self._backup.replace, self._target)
        self.publish()
        undo.callback(self._target.unlink)

    def _claim(self) -> None:
        """Take the name on a file system without hard links."""
        try:
            self._target.touch(exist_ok=False)
        except FileExistsError:
            raise _refusal(self._path, _EXISTS) from None

    def _mode_to_keep(self) -> int | None:
        """The permissions of the file that will be replaced, if there is one and it may be."""
        try:
            mode = self._path.stat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            if self._target.parent.is_dir():
                return None
            folder = visible(str(self._target.parent))
            raise _refusal(self._path, f"there is no folder {folder}. Make it first.") from None
        if not stat.S_ISREG(mode):
            kind = "a folder" if stat.S_ISDIR(mode) else "a device or a pipe"
            raise _refusal(self._path, f"it is {kind}. Give the name of a file.")
        if not self._force:
            raise _refusal(self._path, _EXISTS)
        return stat.S_IMODE(mode)


_EXISTS = "it already exists. Choose another name, or use --force to replace it."


def _refusal(path: Path, problem: str) -> FileError:
    return FileError(f"Cannot write {visible(str(path))}: {problem}")


@contextmanager
def _blamed(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _refusal(path, f"{error.strerror or error}. Choose another place or name.") from error


def _quietly_remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _lock(file: BinaryIO, cleanup: ExitStack) -> None:
    """Mark a draft as live, until after it is closed and renamed. Windows never removes an open file."""
    if sys.platform != "win32":
        copy = os.dup(file.fileno())
        cleanup.callback(os.close, copy)
        with suppress(OSError):  # Some file systems have no locks, and there nothing counts as abandoned.
            fcntl.flock(copy, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of a process that was killed outright. The system freed its locks when it died."""
    with suppress(OSError):
        for draft in folder.glob(_DRAFTS):
            with suppress(OSError):
                _remove_unless_live(draft)


def _remove_unless_live(draft: Path) -> None:
    if not draft.is_file() or time.time() - draft.stat().st_mtime < _GRACE_SECONDS:
        return
    if sys.platform != "win32":
        with draft.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)  # OSError while its writer lives
    draft.unlink()
