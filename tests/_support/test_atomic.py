import errno
import os
import stat
import sys

import pytest

from embexplore._support.atomic import atomic_file, atomic_files, writable_path
from embexplore.errors import FileError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions, links or pipes")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write(path, *, force=False, meanwhile=lambda: None):
    with atomic_file(path, force=force) as file:
        file.write(b"new")
        meanwhile()


def raising(error):
    def fail(*_arguments):
        raise error

    return fail


@pytest.fixture(params=["hard links", "no hard links"])
def _any_file_system(request, monkeypatch):
    if request.param == "no hard links":
        monkeypatch.setattr(os, "link", raising(PermissionError()))


@pytest.mark.usefixtures("_any_file_system")
def test_the_file_appears_only_when_it_is_whole(tmp_path):
    seen = []
    write(tmp_path / "a", meanwhile=lambda: seen.append((tmp_path / "a").exists()))
    assert seen == [False]
    assert contents(tmp_path) == {"a": b"new"}


def test_only_force_replaces_a_file(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(FileError, match=r"already exists.*--force"):
        write(tmp_path / "a")
    assert contents(tmp_path) == {"a": b"old"}
    write(tmp_path / "a", force=True)
    assert contents(tmp_path) == {"a": b"new"}


@pytest.mark.usefixtures("_any_file_system")
def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(FileError, match="already exists"):
        write(tmp_path / "a", meanwhile=lambda: (tmp_path / "a").write_bytes(b"theirs"))
    assert contents(tmp_path) == {"a": b"theirs"}


@pytest.mark.parametrize(
    ("error", "seen", "message"),
    [
        (KeyboardInterrupt("stop"), KeyboardInterrupt, "stop"),
        (OSError(errno.ENOSPC, "No space left on device"), FileError, "a: No space left"),
    ],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, error, seen, message):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(seen, match=message):
        write(tmp_path / "a", force=True, meanwhile=raising(error))
    assert contents(tmp_path) == {"a": b"old"}


@pytest.mark.parametrize("force", [False, True])
def test_a_companion_is_put_back_if_the_main_file_fails(tmp_path, force):
    main, companion = tmp_path / "main", tmp_path / "companion"
    if force:
        companion.write_bytes(b"old")
    with pytest.raises(FileError), atomic_files([main, companion], force=force):
        main.mkdir()
    main.rmdir()
    assert contents(tmp_path) == ({"companion": b"old"} if force else {})


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent/a", "no folder .*absent"), ("", "is a folder"), ("x" * 300, "Cannot write")],
)
def test_impossible_places_are_refused_at_once(tmp_path, name, message):
    with pytest.raises(FileError, match=message):
        writable_path(tmp_path / name, force=True)
    assert contents(tmp_path) == {}


def test_the_home_folder_expands_and_checking_leaves_nothing(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert writable_path("~/b", force=False) == tmp_path / "b"
    write("~/a")
    assert contents(tmp_path) == {"a": b"new"}


@posix_only
def test_permissions_are_normal_for_a_new_file_and_kept_for_an_old_one(tmp_path):
    (tmp_path / "plain").touch()
    (tmp_path / "private").touch(0o600)
    write(tmp_path / "a")
    write(tmp_path / "private", force=True)
    assert (tmp_path / "a").stat().st_mode == (tmp_path / "plain").stat().st_mode
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o600


@posix_only
def test_a_link_stays_a_link_and_a_pipe_stays_a_pipe(tmp_path):
    (tmp_path / "real").write_bytes(b"old")
    (tmp_path / "link").symlink_to("real")
    write(tmp_path / "link", force=True)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == b"new"
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(FileError, match="pipe"):
        write(tmp_path / "pipe", force=True)
    assert (tmp_path / "pipe").is_fifo()
