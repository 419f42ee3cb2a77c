"""A shown command gives its arguments back when it is pasted, in each shell that is installed."""

import json
import shutil
import subprocess
import sys

import pytest

from embexplore.display.shell import can_be_typed, command_line

WORDS = r"""
    cat São 日本 US$10 $HOME $env:PATH $(whoami) ${x} `n a`b it's ‘a’ $‘a’‚‛ “a” „a "a" a"b $'a'
    %PATH% 25% !a! a&b $a&b a|b <s> ^ * ? ~ # @a (a) {a} [a] a,b a;b -- -k -a.b -a:b –a = =ls
    007 1e3 0x10 1kb 1.50 \ a\ C:\models\ \\host\c$\v.txt
"""
ARGUMENTS = [*WORDS.split(), "king - man + woman", "C:\\my models\\", "US$10 - 'a'", ""]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"


@pytest.mark.parametrize(
    ("argument", "shown"),
    [
        ("cat", "embexplore cat"),
        (r"C:\models\v.txt", r"embexplore C:\models\v.txt"),
        ("it's a&b", 'embexplore "it\'s a&b"'),
        ("25%", 'embexplore "25%"'),
        ("US$10", "embexplore 'US$10'"),
        ("`n", "embexplore '`n'"),
        ("“it’s”", "embexplore '“it’’s”'"),
        ("%PATH%", "embexplore '%PATH%'"),
        ("C:\\my models\\", "embexplore 'C:\\my models\\'"),
        ("$a&b", "& embexplore '$a&b'"),
    ],
)
def test_windows_gets_double_quotes_only_where_both_of_its_shells_keep_the_text(argument, shown):
    assert command_line([argument], windows=True) == shown
    assert can_be_typed(argument, windows=True) == (not shown.endswith("'"))
    assert can_be_typed(argument, windows=False)


@pytest.mark.parametrize("argument", ["", "a\nb", "\x1b"])
def test_what_cannot_be_seen_cannot_be_typed(argument):
    assert not can_be_typed(argument, windows=False)
    assert not can_be_typed(argument, windows=True)


def test_zsh_is_not_given_a_bare_equals_sign():
    assert command_line(["=ls", "a=b"], windows=False) == "embexplore '=ls' a=b"


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", pytest.param("pwsh", marks=pytest.mark.slow)])
def test_a_real_shell_gives_the_arguments_back(shell, tmp_path):
    if shutil.which(shell) is None:
        pytest.skip(f"needs {shell}")
    line = command_line(ARGUMENTS, windows=shell == "pwsh")
    script = tmp_path / "pasted.ps1"
    script.write_text(line.replace("embexplore", f"'{sys.executable}' -c '{ECHO}'", 1), "utf-8")
    assert json.loads(subprocess.check_output([shutil.which(shell), script], cwd=tmp_path)) == ARGUMENTS
