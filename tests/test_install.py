"""The built package is whole, and says what to do where gensim is absent."""

import os
import subprocess
import sys
import tarfile
import zipfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hatchling.build import build_sdist, build_wheel
from reference import space_of

import embexplore as ee
from embexplore.cli import cli

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The files of a wheel that was built from the source archive, as pip builds it."""
    folder = tmp_path_factory.mktemp("install")
    with chdir(ROOT):
        archive = build_sdist(str(folder))
    with tarfile.open(folder / archive) as source:
        source.extraction_filter = getattr(tarfile, "data_filter", None)  # New in Python 3.11.4.
        source.extractall(folder)
    with chdir(folder / archive.removesuffix(".tar.gz")):
        wheel = build_wheel(str(folder))
    with zipfile.ZipFile(folder / wheel) as files:
        files.extractall(folder / "site")
    return folder / "site"


def package_files(parent):
    paths = (path.relative_to(parent) for path in (parent / "embexplore").rglob("*") if path.is_file())
    return {
        path.as_posix() for path in paths if "__pycache__" not in path.parts and not path.name.startswith(".")
    }


@pytest.mark.slow
def test_the_wheel_holds_the_whole_package_and_the_sample(installed):
    names = ["english-30k.npz", "english-30k-map.npy", "english-30k-skipped.txt", "README.md"]
    sample = {f"embexplore/data/{name}" for name in names}
    assert package_files(installed) == package_files(ROOT) | sample


@pytest.mark.slow
def test_the_main_job_runs_from_the_wheel(installed, tmp_path):
    script = "import embexplore.cli as cli; print(cli.__file__); cli.main()"
    printed = subprocess.check_output(
        [sys.executable, "-c", script, "compare", "mouse", "--plot", "mouse.png"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(installed)},
        encoding="utf-8",
    )
    assert printed.startswith(str(installed))
    assert "mice" in printed
    assert (tmp_path / "mouse.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def _no_gensim(monkeypatch):
    monkeypatch.setattr("embexplore._support.optional.find_spec", lambda name: None)


@pytest.mark.usefixtures("_no_gensim")
@pytest.mark.parametrize(
    ("command", "remedy"), [("evaluate", "--pairs"), ("reduce --dims 2 -o a.kv", ".bin")]
)
def test_without_gensim_a_command_names_the_remedy_before_any_work(command, remedy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (line,) = CliRunner().invoke(cli, [*command.split(), "-m", "absent.txt"]).stderr.splitlines()
    assert "3.13" in line
    assert remedy in line


@pytest.mark.usefixtures("_no_gensim")
def test_without_gensim_to_gensim_names_the_remedy():
    with pytest.raises(ee.OptionError, match=r"3\.13.*\.bin"):
        space_of(np.eye(2)).to_gensim()
