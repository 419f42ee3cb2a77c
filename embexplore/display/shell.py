"""A command line that the user can paste into their shell."""

import os
import re
import shlex
from collections.abc import Iterable
from typing import Any

# PowerShell takes a bare -- for itself, and splits a bare -a.b in two.
_PLAIN_ON_WINDOWS = re.compile(r"-{1,2}[a-z][a-z-]*|\w[\w.:/\\-]*")
# What PowerShell or cmd gives a meaning even inside double quotes.
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["“”„$`]|%.*%|\\\Z')
_SINGLE_QUOTE = re.compile("['‘’‚‛]")  # PowerShell takes the curly ones for quotes too.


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
    """On Windows, a line for both PowerShell and cmd or, where no quoting suits both, for PowerShell."""
    if not windows:
        return " ".join(["embexplore", *map(_posix_quoted, arguments)])
    quoted = [_windows_quoted(argument) for argument in arguments]
    line = " ".join(["embexplore", *quoted])
    # cmd would obey an operator inside single quotes. It refuses a line that starts with PowerShell's &.
    if any(argument.startswith("'") for argument in quoted) and re.search("[&|<>]", line):
        return f"& {line}"
    return line


def can_be_typed(argument: str, *, windows: bool = os.name == "nt") -> bool:
    """Whether this survives being shown, copied and pasted into any of the system's usual shells."""
    if not argument or not argument.isprintable():
        return False
    if windows:  # PowerShell drops --%, however it is quoted.
        return argument != "--%" and not _windows_quoted(argument).startswith("'")
    return True


def _posix_quoted(argument: str) -> str:
    if argument.isalnum():
        return argument
    quoted = shlex.quote(argument)
    return f"'{quoted}'" if quoted.startswith("=") else quoted  # zsh turns a bare =ls into a path.


def _windows_quoted(argument: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(argument):
        return argument
    if _SPECIAL_IN_DOUBLE_QUOTES.search(argument):
        return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", argument) + "'"
    return f'"{argument}"'
