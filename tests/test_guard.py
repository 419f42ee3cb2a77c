"""No output replaces an input or another output, from the command line or from Python."""

import gzip
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from reference import wordlike_matrix, words

import embexplore as ee
from embexplore.cli import cli
from embexplore.errors import OptionError
from embexplore.spaces.base import BaseSpace

WORDS, MATRIX = words(60), wordlike_matrix(count=60, dims=6)
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs links, or /dev")


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = "".join(f"{word},{','.join(map(str, row))}\n" for word, row in zip(WORDS, MATRIX, strict=True))
    Path("folder").mkdir()
    for name in ("folder/vec.csv", "v.csv", "second.csv"):
        Path(name).write_text(table)
    Path("v.csv.gz").write_bytes(gzip.compress(table.encode()))
    for name in ("z.zip", "zipped.bin"):
        with zipfile.ZipFile(name, "w") as archive:
            archive.writestr("v.csv", table)
    for name in ("metadata.tsv", "own_metadata.tsv", "labels.txt", "list.png"):
        Path(name).write_text("\n".join(WORDS))
    for name in ("tensors.tsv", "own.tsv"):
        np.savetxt(name, MATRIX, delimiter="\t")
    np.save("bare.npy", MATRIX)
    np.savez("model.npz", words=WORDS, vectors=MATRIX)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run(command):
    return CliRunner().invoke(cli, shlex.split(command), catch_exceptions=False)


def assert_refused(command, reason, monkeypatch):
    monkeypatch.setattr(BaseSpace, "reduced", lambda *_, **__: pytest.fail("The work was begun."))
    before, result = files(), run(command)
    assert (result.exit_code, result.stdout) == (2, "")
    assert reason in result.stderr
    assert files() == before


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize(
    ("command", "model", "rest"),
    [
        ("study", "folder", "--per-word folder/vec.csv"),
        ("study", "tensors.tsv", "--per-word metadata.tsv"),
        ("study", "z.zip/v.csv", "--html z.zip"),
        ("study", "v.csv.gz", "--html folder/../v.csv.gz"),
        ("study", "bare.npy --labels labels.txt", "--per-word labels.txt"),
        ("study", "v.csv", "--against second.csv --per-word second.csv"),
        ("study", "v.csv", "--against tensors.tsv --html metadata.tsv"),
        ("study", "v.csv", "--query-file labels.txt --per-word labels.txt"),
        ("study", "v.csv", "--query-file list.png --plot list.png"),
        ("study", "v.csv", "--query-vectors second.csv --per-word second.csv"),
        ("reduce", "v.csv", "--keep 0.5 --query-vectors second.csv -o second.csv --force"),
        ("reduce", "v.csv", "--keep 0.5 --query-vectors model.npz --save-projection model.npz --force"),
        ("reduce", "model.npz", "--dims 2 --save-projection model.npz --force"),
        ("reduce", "bare.npy --labels labels.txt", "--dims 2 -o labels.txt --force"),
        ("reduce", "tensors.tsv", "--dims 2 -o metadata.tsv --force"),
        ("reduce", "zipped.bin", "--dims 2 -o zipped.bin --force"),
        ("reduce", "bare.npy --labels own_metadata.tsv", "--dims 2 -o own.tsv --force"),
    ],
)
def test_an_output_never_replaces_an_input(monkeypatch, command, model, rest, cached):
    if cached:
        assert run(f"info -m {model}").exit_code == 0
    assert_refused(f"{command} -m {model} {rest}", "one of the files being read", monkeypatch)


@pytest.mark.parametrize(
    "command",
    [
        "study --html out --per-word ./out",
        "study --plot out.svg --html out.svg",
        "reduce --dims 2 -o out.npz --save-projection folder/../out.npz",
    ],
)
def test_two_outputs_never_share_a_file(monkeypatch, command):
    assert_refused(f"{command} -m v.csv", "would be in the same file", monkeypatch)


@posix_only
def test_links_lead_to_inputs_and_to_companions(monkeypatch):
    Path("link.svg").symlink_to("v.csv")
    assert_refused("compare w1 -m v.csv --plot link.svg", "being read", monkeypatch)
    assert_refused("study -m link.svg --per-word v.csv", "being read", monkeypatch)
    Path("map.npz").symlink_to("out_metadata.tsv")
    assert_refused("reduce -m v.csv --dims 2 -o out.tsv --save-projection map.npz", "same file", monkeypatch)


@pytest.mark.slow
def test_gensims_second_file_is_an_input(monkeypatch):
    pytest.importorskip("gensim")
    ee.load("v.csv").to_gensim().save("saved.kv", sep_limit=0)
    assert_refused("study -m saved.kv --html saved.kv.vectors.npy", "being read", monkeypatch)


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize(
    ("rest", "reason"),
    [("-m - --html v.csv < v.csv", "being read"), ("-m v.csv --html labels.txt >> labels.txt", "same file")],
)
def test_a_shells_redirections_count(rest, reason):
    before = files()
    command = f"{shlex.quote(sys.executable)} -m embexplore study {rest}"
    assert reason in subprocess.run(command, shell=True, capture_output=True, text=True, check=False).stderr
    assert files() == before


@pytest.mark.parametrize(
    ("model", "output"),
    [
        ("model.npz", "model.npz"),
        ("v.csv.gz", "v.csv.gz"),
        ("folder", "folder/vec.csv"),
        ("own.tsv", "own.tsv"),
    ],
)
def test_with_force_vectors_replace_the_file_that_they_came_from(model, output):
    assert run(f"reduce -m {model} --dims 3 -o {output}").exit_code == 1
    assert run(f"reduce -m {model} --dims 3 -o {output} --force").exit_code == 0
    ee.load(model).reduce(2).save(output, force=True)
    assert (ee.load(model).words, ee.load(model).dims) == (WORDS, 2)


@pytest.mark.slow
def test_a_file_that_only_lies_in_the_models_folder_may_be_replaced():
    Path("folder/figure.svg").write_text("<svg/>")
    assert run("compare w1 -m folder --plot folder/figure.svg").exit_code == 0
    assert "w1" in Path("folder/figure.svg").read_text("utf-8")


@pytest.mark.parametrize("cached", [False, True])
def test_python_calls_are_guarded_too(monkeypatch, tmp_path, cached):
    def opened(source, **options):
        if cached:
            ee.load(source, **options)
        return ee.load(source, center=True, **options).reduce(2)

    attempts = [
        (opened("model.npz").save_projection, "model.npz"),
        (opened("bare.npy", labels="labels.txt").save, "labels.txt"),
        (opened("tensors.tsv").save, "metadata.tsv"),
        (opened("zipped.bin/v.csv").save, "zipped.bin"),
    ]
    monkeypatch.chdir("folder")
    for save, name in attempts:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(OptionError, match="being read"):
            save(f"../{name}", force=True)
        assert (tmp_path / name).read_bytes() == before
