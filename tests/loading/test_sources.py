import bz2
import gzip
import io
import lzma
import os
import threading
from contextlib import contextmanager

import pytest
from loading.samples import (
    MATRIX,
    WORDS,
    assert_model,
    binary,
    npy,
    npz,
    random_model,
    refusal,
    spacy_files,
    tarred,
    tensors,
    text,
    zipped,
)

from embexplore.feedback import Listener, listening
from embexplore.loading import cache, limits, load_model

FILES = {
    "text": text().encode(),
    "binary": binary(),
    "npz": npz(),
    "tensors": tensors({"embeddings": MATRIX}, WORDS),
}
CLUTTER = {"README": "Version 2\nSee page 3\n", "counts.txt": "fox 12\nowl 7\n", "__MACOSX/._v": text()}


PACKINGS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zip": lambda data: zipped({**CLUTTER, "d/v": data}),
    "gzip in zip": lambda data: zipped({**CLUTTER, "v.gz": gzip.compress(data)}),
    "tar": lambda data: tarred({"v": data, **CLUTTER}, "w"),
    "tar.gz": lambda data: tarred({**CLUTTER, "v": data}),
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("kind", FILES)
def test_any_format_in_any_packing_from_a_file_or_a_pipe(put, monkeypatch, kind, packing):
    data = PACKINGS[packing](FILES[kind])
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert_model(load_model("-"))
    assert cache.list_entries() == []
    path = put(data)
    assert_model(load_model(path))
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_read_anew_each_time(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for words in (WORDS, list("abcde")):
        threading.Thread(target=pipe.write_bytes, args=[binary(words)], daemon=True).start()
        assert_model(load_model(pipe), words)


@pytest.mark.parametrize("pack", [zipped, tarred, dict])
def test_several_vector_files_are_listed_and_one_can_be_picked(put, pack):
    path = put(pack({"a.txt": text(), "sub/b.bin": binary(list("abcde")), **CLUTTER}), "both")
    assert "2 vector files: a.txt and sub/b.bin" in refusal(path)
    assert_model(load_model(path / "a.txt"))
    assert_model(load_model(path / "sub" / "b.bin"), "abcde")
    assert_model(load_model(path / "sub"), "abcde")
    assert "c.txt" in refusal(path / "c.txt")


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_model_of_several_files_inside_an_archive(put, pack):
    files = spacy_files({word: row for row, word in enumerate(WORDS)})
    assert_model(load_model(put(pack({f"model/{name}": content for name, content in files.items()}))))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_members_name_decides_nothing_that_is_written(put, tmp_path, cache_path, pack):
    path = put(pack({"../../escaped.txt": text()}), "deep/er/archive")
    assert_model(load_model(path))
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]
    assert not list(cache_path.parent.rglob("escaped*"))


@pytest.mark.parametrize("packing", ["gzip", "bzip2", "xz", "zip", "tar.gz"])
def test_a_cut_download_says_so(put, packing):
    data = PACKINGS[packing](text(*random_model(200, 5)).encode())
    assert "incomplete" in refusal(put(data[: len(data) // 2]))


@pytest.mark.parametrize("wrap", [bytes, lambda data: tarred({"v": data}, "w")])
def test_a_wrong_checksum_is_noticed_even_after_the_last_row(put, wrap):
    words, matrix = random_model(4000, 50)
    data = bytearray(gzip.compress(wrap(npy(matrix)), compresslevel=0))
    data[5000] ^= 1
    assert "damaged" in refusal(put(bytes(data)), labels=put("\n".join(words), "labels"))


def test_a_file_that_swells_is_refused(put, monkeypatch):
    monkeypatch.setattr(limits, "SWELLING_FLOOR", 1_000_000)
    rows = b"a 1 2\n" * 1_000_000
    for data in (gzip.compress(rows), zipped({"v": rows}), tarred({"v": rows})):
        assert "unpacks to more than" in refusal(put(data))
    data = rows[:12]
    for _ in range(limits.DEEPEST_PACKING + 1):
        data = gzip.compress(data)
    assert "layers deep" in refusal(put(data))


@pytest.mark.parametrize("write", [lambda *model: text(*model).encode(), binary])
def test_a_limit_reads_only_what_it_needs(monkeypatch, write):
    words, matrix = random_model(100, 100)
    stream = io.BytesIO(write(words, matrix) + write(words, matrix).partition(b"\n")[2] * 1500)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))
    threads = threading.active_count()
    assert_model(load_model("-", limit=10), words[:10], matrix[:10])
    assert stream.tell() < len(stream.getbuffer()) / 3
    assert threading.active_count() == threads


@pytest.mark.parametrize("limit", [0, -1, 2.5, "9", True])
def test_a_bad_limit(put, limit):
    assert f"limit is {limit!r}" in refusal(put(text()), limit=limit)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_progress_runs_to_its_end(put, pack):
    steps, totals = [], []

    class Watcher(Listener):
        @contextmanager
        def progress(self, label, total):
            totals.append(total)
            yield steps.append

    with listening(Watcher()):
        load_model(put(pack(binary(*random_model(3000, 300)))))
    assert len(steps) > 2
    assert totals == [sum(steps)]


def test_names_and_the_home_folder(put, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    put(zipped({"v.txt": text()}), "a.zip")
    assert load_model("~/a.zip").name == "a.zip"
    assert load_model("~/a.zip/v.txt").name == "a.zip/v.txt"


def test_what_is_not_there(put, tmp_path):
    path = put(text(), "animals.txt")
    assert f"Did you mean {path}?" in refusal(tmp_path / "animal.txt")
    assert "glove-twitter-25" in refusal("glove-twiter-25")
    assert "hf:owner/name" in refusal("owner/name")
    assert "not an archive" in refusal(path / "inside")
    assert "no file or model" in refusal("x" * 5000)
    assert "name of a file" in refusal("")
    assert "no vector file" in refusal(put(CLUTTER, "folder"))
    assert "Excel" in refusal(put(zipped({"xl/workbook.xml": "", "other": ""})))
    assert "PyTorch" in refusal(put(zipped({"model/data.pkl": b"\x80\x02}.", "model/version": "3"})))


@pytest.mark.parametrize("beside", [{}, {"README": "Some notes"}])
def test_a_model_deeper_than_the_search_goes(put, beside):
    folder = put({"a/b/c/vectors.txt": text(), **beside})
    assert f"goes no deeper. Name the file or a folder nearer to it, as in {folder}/a/b/c." in refusal(folder)
    assert_model(load_model(folder / "a"))
