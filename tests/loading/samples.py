"""One small model, written in each format by code that shares nothing with the readers."""

import csv
import io
import json
import struct
import tarfile
import zipfile

import msgpack
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from embexplore.errors import EmbexploreError
from embexplore.feedback import Listener
from embexplore.loading import load_model

WORDS = ["fox", "owl", "élan", "yak", "emu"]
MATRIX = np.array(
    [[0.25, -1.5, 3], [1.75, 0.5, -2], [-0.125, 4, 0.75], [2.5, -0.375, 1], [-3, 1.25, 0.625]], np.float32
)


class Heard(Listener):
    def __init__(self):
        self.notices = []

    def notice(self, message):
        self.notices.append(message)


def assert_model(model, words=WORDS, matrix=MATRIX):
    assert list(model.vocabulary) == list(words)
    np.testing.assert_array_equal(model.matrix, np.asarray(matrix, np.float32), strict=True)
    assert type(model.matrix) is np.ndarray
    assert model.matrix.flags.c_contiguous
    assert not model.matrix.flags.writeable


def refusal(source, **options):
    """The one line that loading this gives."""
    with pytest.raises(EmbexploreError) as caught:
        load_model(source, **options)
    assert str(caught.value).isprintable()
    return str(caught.value)


def random_model(count, dims, seed=0):
    return [f"w{row}" for row in range(count)], np.random.default_rng(seed).normal(size=(count, dims)).astype(
        "f4"
    )


def text(words=WORDS, matrix=MATRIX, *, header=None, gap=" ", end="\n", number="{!r}"):
    rows = zip(words, np.asarray(matrix).tolist(), strict=True)
    lines = [gap.join([word, *map(number.format, row)]) for word, row in rows]
    return "".join(line + end for line in ([header] if header else []) + lines)


def table(words=WORDS, matrix=MATRIX, *, heading="word", **dialect):
    buffer = io.StringIO()
    writer = csv.writer(buffer, **dialect)
    writer.writerow([heading, *range(matrix.shape[1])])
    writer.writerows([word, *row] for word, row in zip(words, matrix.tolist(), strict=True))
    return buffer.getvalue()


def binary(words=WORDS, matrix=MATRIX, *, end=b"", count=None):
    raw = [word if isinstance(word, bytes) else word.encode() for word in words]
    rows = (word + b" " + row.astype("<f4").tobytes() + end for word, row in zip(raw, matrix, strict=True))
    return b"%d %d\n" % (count or len(words), matrix.shape[1]) + b"".join(rows)


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def npz(save=np.savez, **arrays):
    buffer = io.BytesIO()
    save(buffer, **(arrays or {"words": WORDS, "vectors": MATRIX}))
    return buffer.getvalue()


def tensors(arrays, words=None):
    """A safetensors file. uint16 stands for bfloat16."""
    names = {"float32": "F32", "float16": "F16", "uint16": "BF16", "int8": "I8", "int64": "I64"}
    header, data = {"__metadata__": {"words": json.dumps(words)}} if words else {}, b""
    for name, array in arrays.items():
        span = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": names[array.dtype.name], "shape": array.shape, "data_offsets": span}
        data += array.tobytes()
    encoded = json.dumps(header).encode()
    return struct.pack("<Q", len(encoded)) + encoded + data


def murmur(word):
    """MurmurHash64A with seed 1, in plain integers."""
    data, factor, mask = word.encode(), 0xC6A4A7935BD1E995, 2**64 - 1
    value = 1 ^ (len(data) * factor & mask)
    for start in range(0, len(data), 8):
        piece = int.from_bytes(data[start : start + 8], "little")
        if start + 8 <= len(data):
            piece = piece * factor & mask
            piece = (piece ^ piece >> 47) * factor & mask
        value = (value ^ piece) * factor & mask
    value = (value ^ value >> 47) * factor & mask
    return value ^ value >> 47


def spacy_files(row_by_key, matrix=MATRIX, *, mode="default"):
    """The files of a spaCy model. A key that is a number is one of the reserved ids."""
    hashed = {murmur(key) if isinstance(key, str) else key: row for key, row in row_by_key.items()}
    return {
        "meta.json": "{}",
        "vocab/vectors": npy(matrix),
        "vocab/key2row": msgpack.packb(hashed),
        "vocab/strings.json": json.dumps(
            ["", "unused", *(key for key in row_by_key if isinstance(key, str))]
        ),
        "vocab/vectors.cfg": json.dumps({"mode": mode}),
    }


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            info = tarfile.TarInfo(f"./{name}")
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def parquet(table):
    buffer = io.BytesIO()
    pq.write_table(pa.table(table), buffer, row_group_size=2)
    return buffer.getvalue()
