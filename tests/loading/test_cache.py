import copy
import errno
import gc
import os
import pickle
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from loading.samples import MATRIX, WORDS, assert_model, binary, npy, random_model, refusal, text
from reference import datapath

from embexplore.feedback import Listener, listening
from embexplore.loading import cache, convert, load_model
from embexplore.loading.cache import derived, eviction
from embexplore.loading.sources import catalog

# Stops in the middle of a conversion, and goes on when it is sent a line.
PAUSING = """
import contextlib, sys
from embexplore.feedback import Listener, listening
from embexplore.loading import load_model

class Pause(Listener):
    @contextlib.contextmanager
    def progress(self, label, total):
        print(label, flush=True)
        yield lambda amount: sys.stdin.readline()

with listening(Pause()):
    print(len(load_model(sys.argv[1]).vocabulary))
"""


def start(path):
    command = [sys.executable, "-c", PAUSING, path]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@contextmanager
def no_reading():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(convert, "read_into_cache", lambda request: pytest.fail("The file was read again."))
        yield


def test_the_second_open_imports_nothing_heavy(put):
    load_model(path := put(text()))
    script = (
        "import sys, numpy; before = set(sys.modules); from embexplore.loading import load_model;"
        "assert load_model(sys.argv[1]).vocabulary.row_of('yak') == 3; print(*set(sys.modules) - before)"
    )
    imported = set(subprocess.check_output([sys.executable, "-c", script, path], text=True).split())
    heavy = {"filelock", "zipfile", "tarfile", "tempfile", "shutil", "hashlib", "logging", "pyarrow"}
    ours = {f"embexplore.loading.{name}" for name in ("formats", "sources.source", "cache.listing")}
    assert not imported & (heavy | ours)


def test_a_changed_file_is_read_again_even_with_its_old_size_and_date(put):
    path = put(binary())
    then = path.stat()
    for change in range(1, 6):
        load_model(path)
        put(binary(matrix=MATRIX + change))
        if sys.platform != "win32":  # There, only the date tells.
            os.utime(path, ns=(then.st_atime_ns, then.st_mtime_ns))
        assert_model(load_model(path), matrix=MATRIX + change)
    assert len(cache.list_entries()) == 1


def test_every_file_that_was_read_or_looked_for_counts(put):
    matrix, labels = put(npy(MATRIX)), put("\n".join(WORDS), "labels")
    load_model(matrix, labels=labels)
    assert_model(load_model(matrix, labels=put("a\nb\nc\nd\ne", "labels")), "abcde")
    tensors = put("1\t2\t3\n4\t5\t6\n", "tensors.tsv")
    assert list(load_model(tensors).vocabulary) == ["1", "4"]
    put("a\nb\n", "metadata.tsv")
    assert list(load_model(tensors).vocabulary) == ["a", "b"]
    load_model(folder := put({"a.txt": text()}, "folder"))
    put(text(), "folder/b.txt")
    assert "2 vector files" in refusal(folder)


def test_a_limit_never_answers_for_another_row_count(put):
    path = put(text())
    for limit, rows in [(2, 2), (4, 4), (None, 5), (2, 2), (3, 3), (99, 5), (5, 5)]:
        model = load_model(path, limit=limit)
        assert_model(model, WORDS[:rows], MATRIX[:rows])
        assert len(model.store.array("lengths", lambda rows=rows: np.ones(rows))) == rows
    assert sorted(entry.words for entry in cache.list_entries()) == [2, 3, 4, 5]


def test_only_notices_of_lost_or_garbled_words_are_repeated(put, notices):
    path = put(text(["a", "a", "b c", "d", "e"]))
    first = load_model(path)
    with no_reading():
        assert load_model(path).notes == first.notes
    assert [("Left out" in notice) for notice in notices] == [True, False, True]


@pytest.mark.parametrize("name", ["matrix.npy", "text.npy", "entry.json"])
@pytest.mark.parametrize("size", [0, 20, 130])
def test_a_damaged_entry_is_replaced(put, cache_path, name, size):
    load_model(path := put(text()))
    os.truncate(next(cache_path.rglob(name)), size)
    assert_model(load_model(path))
    assert len(list(cache_path.rglob(name))) == 1


def test_two_processes_convert_once(put):
    path = put(binary())
    with start(path) as first:
        assert first.stdout.readline().startswith("Reading")
        with start(path) as second:
            assert second.stdout.readline().startswith("Waiting")
            assert [first.communicate()[0], second.communicate()[0]] == ["5\n", "5\n"]
    assert len(cache.list_entries()) == 1


def test_a_killed_conversion_is_swept_up_but_a_live_one_is_not(put, cache_path):
    path = put(binary())
    with start(path) as process:
        process.stdout.readline()
        load_model(put(text(), "other"))
        assert len(list(cache_path.rglob("*.partial"))) == 1
        process.kill()
    assert len(cache.list_entries()) == 1
    assert_model(load_model(path))
    assert not list(cache_path.rglob("*.partial"))


def test_an_interrupt_or_a_bad_file_leaves_nothing(put, cache_path):
    class Impatient(Listener):
        @contextmanager
        def progress(self, label, total):
            def interrupt(amount):
                raise KeyboardInterrupt

            yield interrupt

    with listening(Impatient()), pytest.raises(KeyboardInterrupt):
        load_model(put(text()))
    refusal(put(text() + "oops 1\n"))
    assert [path for path in files_in(cache_path) if sys.platform != "win32" or path.suffix != ".lock"] == []


def test_a_full_disk_does_not_stop_a_lookup(put, cache_path, notices, monkeypatch):
    def full(*_arguments, **_options):
        raise OSError(errno.ENOSPC, "No space left on device")

    path, cached = put(binary()), load_model(put(text(), "other"))
    before = [file for file in files_in(cache_path) if file.suffix != ".lock"]
    monkeypatch.setattr(np, "save", full)
    assert_model(load_model(path))
    assert "No space left" in notices[0]
    assert cached.store.array("x", lambda: np.arange(3)).tolist() == [0, 1, 2]
    assert [file for file in files_in(cache_path) if file.suffix != ".lock"] == before


def test_an_unwritable_cache_does_not_stop_a_lookup(put, notices, monkeypatch):
    monkeypatch.setenv("EMBEXPLORE_CACHE", str(put("a file, not a folder", "obstacle") / "cache"))
    assert_model(load_model(put(text())))
    assert "EMBEXPLORE_CACHE" in notices[0]
    assert cache.clear() == []


@pytest.mark.parametrize("array", [np.arange(6.0).reshape(2, 3).T, np.array(2.5), np.zeros((0, 4), np.int8)])
def test_derived_arrays_are_kept_between_opens(put, array):
    load_model(path := put(text())).store.within("svd-2").array("fit", lambda: array)
    kept = load_model(path).store.within("svd-2").array("fit", lambda: pytest.fail("Computed again."))
    np.testing.assert_array_equal(kept, array, strict=True)
    assert type(kept) is np.ndarray


def test_an_old_model_never_writes_into_the_new_entry(put):
    old = load_model(put(text()))
    new = load_model(put(text(matrix=MATRIX + 1)))
    old.store.array("x", lambda: np.zeros(1))
    assert new.store.array("x", lambda: np.ones(1)) == 1


def age(folder):
    """Make everything older, since the file system's clock may be too coarse to order a test's steps."""
    for path in folder.rglob("*"):
        os.utime(path, (path.stat().st_mtime - 10,) * 2)


def test_the_least_recently_used_derived_array_goes_first(put, cache_path, monkeypatch):
    monkeypatch.setattr(derived, "_LEAST_ROOM", 20_000)
    store = load_model(put(text())).store
    for name in "abac":
        store.array(name, lambda: np.zeros(1000))
        age(cache_path)
    store.array("huge", lambda: np.zeros(5000))
    assert sorted(path.name for path in cache_path.rglob("derived*")) == ["derived.a.npy", "derived.c.npy"]


def test_the_cap_drops_the_least_recently_used_but_nothing_in_use(put, cache_path, monkeypatch):
    def sources():
        return sorted(Path(entry.source).name for entry in cache.list_entries())

    paths = {name: put(binary(*random_model(100, 250)), name) for name in "abcd"}
    monkeypatch.setenv("EMBEXPLORE_CACHE_GB", "0.00025")
    for name in "abac":
        load_model(paths[name])
        age(cache_path)
    assert sources() == ["a", "c"]
    monkeypatch.setenv("EMBEXPLORE_CACHE_GB", "0")
    models = [load_model(paths[name]) for name in "ad"]
    assert sources() == [model.name for model in models]
    monkeypatch.setenv("EMBEXPLORE_CACHE_GB", "lots")
    assert "'lots'" in refusal(paths["b"])


def test_listing_and_clearing_touch_only_our_own(put, tmp_path, monkeypatch):
    monkeypatch.setenv("EMBEXPLORE_CACHE", str(tmp_path))
    monkeypatch.setenv("EMBEXPLORE_CACHE_GB", "0")
    put(
        {"entries/diary/entry.json": "{}", "entries/a.partial": "", "downloads/film.gz": "", "x.npy": ""}, "."
    )
    path = put(text())
    theirs = files_in(tmp_path)
    load_model(path)
    (entry,) = cache.list_entries()
    assert (entry.source, entry.words, entry.dims) == (str(path), 5, 3)
    assert entry.bytes == sum(file.stat().st_size for file in files_in(entry.path))
    assert cache.clear() == [entry]
    assert [file for file in files_in(tmp_path) if file.suffix != ".lock"] == theirs


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_a_copy_keeps_its_subwords_and_holds_on_to_its_entry(monkeypatch, duplicate):
    model = load_model(datapath("lee_fasttext_new.bin"))
    model.store.array("kept", lambda: np.arange(3))
    twin, built = duplicate(model), model.subwords("governmentish")
    del model
    gc.collect()
    monkeypatch.setenv("EMBEXPLORE_CACHE_GB", "0")
    eviction.evict()
    assert twin.store.array("kept", pytest.fail).tolist() == [0, 1, 2]
    np.testing.assert_array_equal(twin.subwords("governmentish"), built)


def test_slow_results_and_quick_ones_never_push_each_other_out(put, cache_path, monkeypatch):
    clock = [0]
    monkeypatch.setattr(derived, "perf_counter", lambda: clock[0])
    monkeypatch.setattr(derived, "_LEAST_ROOM", 0)
    model = load_model(path := put(binary(*random_model(100, 20))))

    def keep(name, seconds):
        def compute():
            clock[0] += seconds
            return model.matrix + seconds

        model.store.array(name, compute)
        age(cache_path)

    def kept():
        return [name for name in names if load_model(path).store.has(name)]

    names = ["fit-1", "fit-2", "fit-3", "quick-1", "quick-2", "quick-3"]
    for name in ("fit-1", "fit-2"):
        keep(name, 300)
    for name in names[3:]:
        keep(name, 1)
    assert kept() == ["fit-1", "fit-2", "quick-2", "quick-3"]
    np.testing.assert_array_equal(load_model(path).store.array("fit-1", pytest.fail), model.matrix + 300)
    keep("fit-3", 300)
    assert kept() == ["fit-1", "fit-3", "quick-2", "quick-3"]


def test_a_cut_download_is_listed_and_cleared_only_with_the_downloads_and_when_idle():
    partial = catalog.partial_path("glove-twitter-25")
    partial.parent.mkdir()
    partial.write_bytes(b"12345")
    (entry,) = cache.list_entries()
    assert (entry.source, entry.kind, entry.bytes) == ("glove-twitter-25", "partial download", 5)
    assert cache.clear() == []
    with FileLock(f"{partial}.lock"):
        assert cache.clear(downloads=True) == []
    assert cache.clear(downloads=True) == [entry]
    assert not partial.exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
def test_a_terminated_conversion_leaves_nothing(put, cache_path):
    with start(put(binary())) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert files_in(cache_path) == []


def test_the_modules_import_one_way():
    order = ["layout", "arrays", "record", "eviction", "derived", "entries", "staging", "writer", "listing"]
    folder = Path(cache.__file__).parent
    assert {file.stem for file in folder.glob("*.py")} == {"__init__", *order}
    for place, name in enumerate(order):
        code = (folder / f"{name}.py").read_text("utf-8")
        assert set(re.findall(r"loading\.cache(?:\.| import )(\w+)", code)) <= set(order[:place])
    for file in (folder.parent / "sources").rglob("*.py"):
        assert not re.search(r"loading(\.| import )cache", file.read_text("utf-8"))
