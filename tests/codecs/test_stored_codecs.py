"""Every codec, and one that only this file knows, through the formats that hold any codec."""

import json

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import embexplore as ee
from embexplore.codecs import CODECS
from embexplore.codecs.codec import Codec
from embexplore.loading.formats.npz import MATRIX_NAMES
from embexplore.writing import dtypes_for, save

NAMES = ["a.npz", "a.safetensors"]


class Toy(Codec):
    """Steps from the mean, with the first coordinate kept apart. A second rounding would move the mean."""

    name = "toy"
    is_slow = True
    rows_encoded = 0

    @classmethod
    def sizes(cls, dims):
        return [dims + 7]

    @classmethod
    def fit(cls, rows, bytes_per_word):
        return cls(rows.dims, {"mean": rows.mean[1:].astype(np.float32), "step": np.array(0.5, np.float16)})

    def encode(self, block):
        if (block != 1).any():  # Not the row of ones that shows the codes' shapes.
            Toy.rows_encoded += len(block)
        steps = np.rint((block[:, 1:] - self.tables["mean"]) / self.tables["step"])
        return {"first": block[:, 0].astype(np.float64), "steps": steps.astype(np.int8)}

    def decode(self, codes):
        rest = codes["steps"] * self.tables["step"] + self.tables["mean"]
        return np.column_stack([codes["first"], rest]).astype(np.float32)


@pytest.fixture(autouse=True)
def _toy(monkeypatch):
    monkeypatch.setitem(CODECS, "toy", Toy)
    monkeypatch.setattr(Toy, "rows_encoded", 0)


@pytest.fixture
def space(monkeypatch):
    monkeypatch.setattr("embexplore.vectors.rows._VALUES_PER_BLOCK", 1)
    monkeypatch.setattr("embexplore.loading.contents.CHUNK", 1000)
    return ee.Space([f"w{row}" for row in range(203)], np.random.default_rng(0).normal(size=(203, 11)))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", [*CODECS, "toy"])
def test_a_file_gives_back_the_rounded_rows(tmp_path, space, name, dtype):
    codec = CODECS[dtype]
    rows = space.stored_as(codec, codec.default_size(11)).rows
    assert dtype in dtypes_for(name)
    back = ee.load(save(space, tmp_path / name, dtype=dtype)[0])
    assert back.words == space.words
    np.testing.assert_array_equal(back.vectors, rows.matrix())
    np.testing.assert_array_equal(back.vectors[[7]], rows[np.array([7])])
    assert rows.codec.bytes_per_word == codec.default_size(11)
    assert dtype == "toy" or rows.codec.table_bytes <= codec.table_bytes_for(11, codec.default_size(11))


def test_a_slow_codec_encodes_each_row_once(tmp_path, space):
    rounded = space.rounded("toy")
    rounded.near("w1")
    again = rounded.rounded("toy")
    back = ee.load(save(again, tmp_path / "a.npz", dtype="toy")[0])
    assert Toy.rows_encoded == len(space)
    np.testing.assert_array_equal(back.vectors, rounded.vectors)
    np.testing.assert_allclose(back.vectors, space.vectors, atol=0.2501)


def test_a_size_that_the_codec_lacks_is_refused(tmp_path, space):
    with pytest.raises(ee.OptionError, match="bytes is 9, but int8 takes 15 bytes a word at 11 dim"):
        save(space, tmp_path / "a.npz", dtype="int8", bytes_per_word=9)


@pytest.mark.parametrize("dtype", [name for name in [*CODECS, "toy"] if not CODECS.get(name, Toy).is_plain])
def test_a_reader_that_knows_no_codecs_finds_no_one_matrix(tmp_path, space, dtype):
    with np.load(save(space, tmp_path / "a.npz", dtype=dtype)[0]) as file:
        matrices = [name for name in file if file[name].ndim == 2]
        assert (str(file["codec"]), file["header"].tolist()) == (dtype, [[1, 11]])
    assert len(matrices) > 1
    assert not set(matrices) & set(MATRIX_NAMES)
    assert set(matrices) <= load_file(save(space, tmp_path / "a.safetensors", dtype=dtype)[0]).keys()


def edited(path, changes):
    """The file with some arrays changed, or left out where the change gives None."""
    if path.suffix == ".npz":
        with np.load(path) as file:
            arrays = dict(file)
    else:
        with safe_open(path, "np") as file:
            arrays, metadata = load_file(path), file.metadata()
    arrays |= {name: change(arrays[name]) for name, change in changes.items()}
    arrays = {name: array for name, array in arrays.items() if array is not None}
    target = path.with_stem("edited")
    if path.suffix == ".npz":
        np.savez(target, **arrays)
    else:
        save_file(arrays, target, metadata)
    return target


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"header": lambda header: header + 1}, "'toy', version 2, .* Upgrade embexplore"),
        ({"header": lambda header: header * [[1, 0]]}, "0 dimensions"),
        ({"tables.mean": lambda mean: mean + 1}, "damaged .*tables.mean does not match its checksum"),
        ({"codes.steps": lambda steps: steps ^ 1}, "damaged .*codes.steps does not match its checksum"),
        ({"codes.first": lambda first: first[1:]}, "damaged .*shape of toy"),
        ({"tables.mean": lambda _: None}, "damaged"),
        ({"codes.first": lambda _: None, "checksums": lambda _: None}, "damaged .*shape of toy"),
    ],
)
def test_a_damaged_file_gets_one_line(tmp_path, space, name, changes, message):
    with pytest.raises(ee.FileError, match=message) as error:
        ee.load(edited(save(space, tmp_path / name, dtype="toy")[0], changes))
    assert "\n" not in str(error.value)


def test_an_unknown_codec_is_named(tmp_path, space, monkeypatch):
    (path,) = save(space, tmp_path / "a.npz", dtype="toy")
    monkeypatch.delitem(CODECS, "toy")
    with pytest.raises(ee.FileError, match=r"'toy', version 1, which this embexplore does not know"):
        ee.load(path)


def test_binary_is_sign_bits_with_the_first_coordinate_highest(tmp_path):
    space = ee.Space(["a", "b"], [[1, -1, 0, 2, -3, -4, -5, 6, 7, -8], [0] * 10])
    bits = [[0b10010001, 0b10000000], [0, 0]]
    signs = [[1, -1, -1, 1, -1, -1, -1, 1, 1, -1], [-1] * 10]
    matrix, words, note = save(space, tmp_path / "a.npy", dtype="binary")
    assert (np.load(matrix).dtype, np.load(matrix).tolist()) == (np.uint8, bits)
    assert (words.read_text(), json.loads(note.read_text())["dims"]) == ("a\nb\n", 10)
    assert np.load(save(space, tmp_path / "a.npz", dtype="binary")[0])["codes.bits"].tolist() == bits
    assert ee.load(tmp_path / "a.npz").vectors.tolist() == signs
    assert ee.load(matrix).vectors.tolist() == signs
