import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from embexplore._support.atomic import atomic_file, atomic_files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")

# Stops in the middle of a write, and goes on when it is sent a line.
WRITER = """
import signal, sys
from embexplore._support.atomic import atomic_files

signal.signal(signal.SIGHUP, getattr(signal, sys.argv[2]))
with atomic_files([sys.argv[1] + "/main", sys.argv[1] + "/companion"], force=True) as files:
    files[0].write(b"new")
    print(flush=True)
    sys.stdin.readline()
"""


def writing(folder, on_hangup="SIG_DFL"):
    command = [sys.executable, "-c", WRITER, folder, on_hangup]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def write(path):
    with atomic_file(path, force=True) as file:
        file.write(b"other")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_removes_the_drafts_and_still_ends_the_process(tmp_path, name):
    (tmp_path / "main").write_bytes(b"old")
    with writing(tmp_path) as process:
        assert len(list(tmp_path.glob(".*.part"))) == 2
        process.send_signal(getattr(signal, name))
        assert process.wait() == -getattr(signal, name)
    assert contents(tmp_path) == {"main": b"old"}


@pytest.mark.slow
def test_a_hangup_under_nohup_changes_nothing(tmp_path):
    with writing(tmp_path, "SIG_IGN") as process:
        process.send_signal(signal.SIGHUP)
        process.communicate(b"\n")
    assert contents(tmp_path) == {"main": b"new", "companion": b""}


@pytest.mark.slow
def test_the_next_write_removes_a_killed_processs_drafts_but_not_a_live_ones(tmp_path):
    (tmp_path / ".embexplore-mine.part").touch()
    with writing(tmp_path) as process:
        for path in tmp_path.iterdir():
            os.utime(path, (0, 0))
        write(tmp_path / "other")
        assert len(list(tmp_path.glob(".*.part"))) == 3
        process.kill()
    write(tmp_path / "other")
    assert set(contents(tmp_path)) == {"other", ".embexplore-mine.part"}


@pytest.mark.parametrize("rename", [1, 2, 3])
def test_an_interrupt_between_the_renames_never_parts_a_file_from_its_companion(
    tmp_path, monkeypatch, rename
):
    paths, renames, replace = [tmp_path / "main", tmp_path / "companion"], [], Path.replace

    def interrupted(path, target):
        renames.append(replace(path, target))
        if len(renames) == rename:
            signal.raise_signal(signal.SIGINT)

    def write_both():
        with atomic_files(paths, force=True) as files:
            for file in files:
                file.write(b"new")

    for path in paths:
        path.write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", interrupted)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        with pytest.raises(KeyboardInterrupt):
            write_both()
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert contents(tmp_path) == {"main": b"new", "companion": b"new"}


def test_handlers_are_put_back_and_any_thread_may_write(tmp_path):
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = [signal.getsignal(number) for number in numbers]
    write(tmp_path / "a")
    with ThreadPoolExecutor() as pool:
        pool.submit(write, tmp_path / "b").result()
    assert [signal.getsignal(number) for number in numbers] == before
    assert contents(tmp_path) == {"a": b"other", "b": b"other"}
