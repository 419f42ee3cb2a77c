"""A command line that the user can paste into their shell."""

import os
import re
import shlex
from collections.abc import Iterable
from typing import Any


def flags(**options: Any) -> list[str]:
    """Arguments for the options that are set. A tuple repeats its option."""
    arguments = []
    for name, setting in options.items():
        flag = {"model": "-m", "k": "-k"}.get(name, "--" + name.replace("_", "-"))
        for value in setting if isinstance(setting, tuple) else [setting]:
            if value is not None and value is not False:
                arguments += [flag] if value is True else [flag, str(value)]
    return arguments


def command_line(arguments: Iterable[str], *, windows: bool = os.name == "nt") -> str:
    return " ".join(["embexplore", *(_quoted(argument, windows) for argument in arguments)])


def _quoted(argument: str, windows: bool) -> str:
    if not windows:
        return argument if argument.isalnum() else shlex.quote(argument)
    # PowerShell takes a bare -- for itself, and splits a bare -a.b in two.
    is_plain = re.fullmatch(r"-{1,2}[a-z][a-z-]*|\w[\w.:/\\-]*", argument)
    return argument if is_plain else '"{}"'.format(argument.replace('"', '""'))
