"""The guard on files: an output never replaces an input, and two outputs never share a file.

Readers report to `note_inputs` and writers to `claim`, in either order. Inside `guarded`, as every command
is, the reports are remembered and checked against one another. Outside it, an output is checked only
against the inputs that come with it.
"""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from embexplore._support.paths import same_file
from embexplore._support.text import visible
from embexplore.errors import OptionError

# The one output that may replace something: the file that these very vectors came from.
VECTORS = "the vectors"


class Inputs(NamedTuple):
    """The files that one model or list was read from."""

    paths: tuple[Path, ...] = ()
    vector_file: Path | None = None  # the one that holds a model's vectors, unless that is an archive
    is_model: bool = False


NO_INPUTS = Inputs()


class Output(NamedTuple):
    paths: Sequence[Path]  # a file, and then its companions
    role: str = ""  # what it holds, as in "the figure". One output may be claimed many times.
    inputs: Inputs = NO_INPUTS  # of the model that it is made from, where that is at hand


class _Ledger:
    def __init__(self) -> None:
        self.inputs: list[Inputs] = []
        self.claimed: list[Output] = []
        self.written: list[Output] = []

    def check_against_inputs(self, output: Output) -> None:
        # Until the vectors are at hand, they are taken to come from the first model that was opened.
        reports = [output.inputs, *self.inputs]
        vector_file = next((inputs.vector_file for inputs in reports if inputs.is_model), None)
        replaceable = []
        if output.role == VECTORS and vector_file and same_file(output.paths[0], vector_file):
            # Only in taking that file's place may they take that of its companions too.
            own = [path for inputs in reports if inputs.vector_file == vector_file for path in inputs.paths]
            replaceable = [target for target in output.paths if _is_among(target, own)]
        read = [path for inputs in reports for path in inputs.paths]
        for target in output.paths:
            if target not in replaceable and _is_among(target, read):
                raise _refusal(target, output, "it is one of the files being read")

    def check_against_outputs(self, output: Output) -> None:
        rivals = [other for other in self.claimed if output.role and other.role not in ("", output.role)]
        for place, target in enumerate(output.paths):
            if _is_among(target, output.paths[:place]):
                raise _refusal(target, output, "the two are one file")
            for other in (*rivals, *self.written):
                if _is_among(target, other.paths):
                    raise _refusal(
                        target, output, f"{other.role or 'another output'} would be in the same file"
                    )


_current: ContextVar[_Ledger | None] = ContextVar("ledger", default=None)


@contextmanager
def guarded() -> Iterator[None]:
    """Check everything that the block reads and writes against everything else that it does."""
    ledger = _Ledger()
    with suppress(OSError, ValueError, AttributeError):  # Standard output may be closed, or no file at all.
        printed = Path(f"/dev/fd/{sys.stdout.fileno()}")
        if os.path.isfile(printed):  # noqa: PTH113 (never raises)
            ledger.written.append(Output([printed], "standard output"))
    token = _current.set(ledger)
    try:
        yield
    finally:
        _current.reset(token)


def note_inputs(inputs: Inputs) -> None:
    """Report files that are being read. Refuses if an output has claimed one of them."""
    if ledger := _current.get():
        ledger.inputs.append(inputs)
        for output in ledger.claimed:
            ledger.check_against_inputs(output)


def claim(output: Output) -> None:
    """Report files that will be written. Refuses if one of them is an input, or another output's."""
    ledger = _current.get() or _Ledger()
    ledger.check_against_inputs(output)
    ledger.check_against_outputs(output)
    ledger.claimed.append(output)


def note_written(output: Output) -> None:
    """From now on no other output may have these files, whatever its role."""
    if ledger := _current.get():
        ledger.written.append(output)


def _is_among(path: Path, others: Sequence[Path]) -> bool:
    return any(same_file(path, other) for other in others)


def _refusal(target: Path, output: Output, problem: str) -> OptionError:
    name = visible(str(target))
    if target is not output.paths[0]:
        name += f", which goes with {visible(str(output.paths[0]))}"
    return OptionError(f"Cannot write {name}: {problem}. Choose another name.")
