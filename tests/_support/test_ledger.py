import os
import sys
from pathlib import Path

import pytest

from embexplore._support.atomic import atomic_file, writable_path, writable_paths
from embexplore._support.ledger import VECTORS, Inputs, guarded, note_inputs
from embexplore.errors import OptionError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("model", "companion", "second", "list"):
        Path(name).write_text(name)


def model(*names):
    paths = tuple(Path(name).absolute() for name in names)
    return Inputs(paths, paths[0], is_model=True)


def write(name, **options):
    with atomic_file(name, force=True, **options) as file:
        file.write(b"new")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_an_input_and_an_output_clash_in_either_order(order):
    steps = [lambda: note_inputs(Inputs((Path("list"),))), lambda: writable_path("list", force=True)]
    with guarded():
        steps[order[0]]()
        with pytest.raises(OptionError, match="list: it is one of the files being read"):
            steps[order[1]]()


@posix_only
@pytest.mark.parametrize("name", ["soft", "hard", "folder/../model", "./model", "here/model"])
def test_every_spelling_is_the_same_file(name):
    Path("soft").symlink_to("model")
    Path("here").symlink_to(".")
    Path("folder").mkdir()
    os.link("model", "hard")
    with pytest.raises(OptionError, match="being read"):
        write(name, inputs=model("model"))
    assert Path("model").read_text() == "model"


@posix_only
@pytest.mark.parametrize("name", ["out", "./out", "dangling", "here/out"])
def test_two_outputs_clash_before_either_exists(name):
    Path("dangling").symlink_to("out")
    Path("here").symlink_to(".")
    with guarded():
        writable_path("out", force=True, role="the report")
        with pytest.raises(OptionError, match="the report would be in the same file"):
            writable_path(name, force=True, role="the figure")
    with pytest.raises(OptionError, match="the two are one file"):
        writable_paths(["out", name], force=True)


def test_one_output_is_claimed_often_but_written_once():
    with guarded():
        for _ in range(2):
            writable_path("out", force=True, role="the report")
        write("out")
        with pytest.raises(OptionError, match="same file"):
            write("out")
    write("out")  # Nothing is remembered outside a command.


@pytest.mark.parametrize(
    ("names", "role", "allowed"),
    [
        (["model"], VECTORS, True),
        (["model", "companion"], VECTORS, True),
        (["model"], "the projection", False),
        (["companion"], VECTORS, False),
        (["new", "companion"], VECTORS, False),
        (["new", "model"], VECTORS, False),
        (["model", "list"], VECTORS, False),
        (["second"], VECTORS, False),
    ],
)
@pytest.mark.parametrize("claim_first", [True, False])
def test_only_vectors_replace_their_own_files(names, role, allowed, claim_first):
    def read():
        for inputs in (Inputs((Path("list"),)), model("model", "companion"), model("second")):
            note_inputs(inputs)

    def claim():
        writable_paths(names, force=True, role=role)

    refused = False
    try:
        with guarded():
            for step in (claim, read) if claim_first else (read, claim):
                step()
    except OptionError:
        refused = True
    assert refused != allowed


def test_the_vectors_own_model_counts_once_it_is_at_hand():
    with guarded():
        note_inputs(model("second"))
        note_inputs(model("model"))
        with pytest.raises(OptionError, match="being read"):
            write("second", role=VECTORS, inputs=model("model"))
