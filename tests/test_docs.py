"""The manual's examples run, and print what it says."""

import os
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from embexplore.cli import COMMANDS, cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def run(line):
    result = CliRunner().invoke(
        cli, shlex.split(line, comments=True)[1:], prog_name="embexplore", catch_exceptions=False
    )
    assert result.exit_code == 0, f"{line}: {result.stderr}"
    return result.stdout


def can_run(line):
    """The server never ends, and other models are the reader's own."""
    model = re.search(r" -m (\S+)", line)
    return line.startswith("embexplore ") and " serve" not in line and (not model or Path(model[1]).exists())


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    if page.name == "writing.md":
        run("embexplore reduce --dims 50 --save-projection map.npz")
        names["x"] = np.ones(300)

    def rerun(block):
        language, code = block.groups()
        if language == "console":
            line = code.splitlines()[0]
            return f"```console\n{line}\n{run(line.removeprefix('$ '))}```"
        if language == "python":
            exec("import embexplore as ee\nspace = ee.load()" if not names else "", names)
            exec(code, names)
        else:
            list(map(run, filter(can_run, code.splitlines())))
        return block[0]

    text = page.read_text("utf-8")
    fresh = BLOCK.sub(rerun, text)
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(text := fresh, "utf-8", newline="\n")
    assert text == fresh


def test_links_lead_somewhere():
    links = [
        (page, target)
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []
    assert {ROOT / target for page, target in links if page == PAGES[0]} >= set(PAGES[1:])


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


def test_a_flag_is_not_found_inside_another_word():
    assert flags_in("`--against-labels FILE`, top-k, `-m`") == {"--against-labels", "-m"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_in_the_manual(name):
    documented = flags_in("".join(page.read_text("utf-8") for page in PAGES))
    command = cli.get_command(None, name)
    options = [
        option.opts for one in [command, *getattr(command, "commands", {}).values()] for option in one.params
    ]
    assert [opts for opts in options if opts[0].startswith("-") and documented.isdisjoint(opts)] == []
