import itertools
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from safetensors.numpy import load_file

import embexplore as ee
from embexplore.codecs.packed import PackedCodec, trellis
from embexplore.writing import save

pytestmark = pytest.mark.slow  # The first to encode waits for numba.


def space_of(matrix):
    return ee.Space([f"w{row}" for row in range(len(matrix))], matrix)


def packed(matrix, size):
    return space_of(matrix).stored_as(PackedCodec, size).rows


def unit(matrix):
    return matrix / lengths(matrix)[:, None]


def lengths(matrix):
    return np.linalg.norm(np.asarray(matrix, np.float64), axis=1)


def normal(*shape):
    return np.random.default_rng(0).normal(size=shape)


def test_the_search_finds_the_best_of_all_streams():
    widths, targets, values = np.array([3, 1, 0, 2, 4, 1]), normal(130, 6), normal(6, 16).astype(np.float32)
    streams = []
    for digits in itertools.product(*(range(2**width) for width in widths)):
        steps = zip(widths, digits, strict=True)
        windows = itertools.accumulate(steps, lambda last, step: (last << step[0] | step[1]) % 16, initial=0)
        streams.append(list(windows)[1:])
    errors = np.square(values[range(6), streams] - targets[:, None]).sum(axis=2)
    assert trellis.best_windows(targets, values, widths).tolist() == [streams[i] for i in errors.argmin(1)]


@pytest.mark.parametrize(
    ("bits", "scalar_error", "axes_at_once"),
    [(1, 0.3634, 512), (2, 0.1175, 512), (4, 0.009497, 512), (4, 0.009497, 50)],
)
def test_gaussian_noise_comes_over_half_way_from_the_best_rounding_to_the_limit(
    bits, scalar_error, axes_at_once, monkeypatch
):
    """The errors of rounding each coordinate are Max's (1960). The limit is Shannon's 4 ** -bits."""
    monkeypatch.setattr(trellis, "_AXES_AT_ONCE", axes_at_once)
    matrix = unit(normal(2000, 128))
    cosines = (matrix * packed(matrix, 16 * bits).matrix()).sum(axis=1)
    assert np.mean(1 - cosines**2) < (scalar_error + 4.0**-bits) / 2


def test_equal_lengths_take_no_bits_and_come_back():
    rows = packed(3 * unit(normal(300, 20)), 8)
    assert rows.codec.tables["ends"][-2:].tolist() == [64, 64]
    np.testing.assert_allclose(lengths(rows.matrix()), 3, rtol=1e-6)


def test_wild_lengths_keep_their_size_and_zero_stays_zero():
    matrix = normal(500, 40) * 10 ** np.random.default_rng(1).uniform(-30, 30, (500, 1))
    matrix[::50] = 0
    back = packed(matrix, 20).matrix()
    np.testing.assert_allclose(lengths(back), lengths(matrix), rtol=0.2)
    assert (unit(back[1::50]) * unit(matrix[1::50])).sum(axis=1).min() > 0.98


def test_one_huge_vector_does_not_coarsen_the_other_lengths():
    matrix = normal(500, 40)
    matrix[7] *= 1e25
    np.testing.assert_allclose(lengths(packed(matrix, 20).matrix()), lengths(matrix), rtol=0.1)


def test_twins_stay_twins_wherever_they_are(monkeypatch):
    monkeypatch.setattr("embexplore.vectors.rows._VALUES_PER_BLOCK", 1)
    back = packed(np.tile(normal(107, 37), (3, 1)), 30).matrix()
    np.testing.assert_array_equal(back, np.tile(back[:107], (3, 1)))


def test_a_rare_direction_is_within_reach():
    matrix = np.abs(normal(1000, 1))
    matrix[:3] *= -1
    for size in PackedCodec.sizes(1):
        assert (np.sign(packed(matrix, size).matrix()) == np.sign(matrix)).all()


def test_vectors_far_from_the_origin_keep_their_differences():
    matrix = normal(500, 30) + 1000
    assert np.square(packed(matrix, 20).matrix() - matrix).mean() < 0.01


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (2, 2), (3, 700), (40, 3)])
def test_tiny_vocabularies(shape):
    matrix = normal(*shape)
    back = packed(matrix, PackedCodec.sizes(shape[1])[-1]).matrix()
    assert (lengths(back - matrix) < 0.05 * lengths(matrix)).all()


@settings(max_examples=60)
@given(
    arrays(
        np.float32,
        st.tuples(st.integers(1, 8), st.integers(1, 8)),
        elements=st.floats(-(2.0**120), 2.0**120, width=32),
    ),
    st.data(),
)
def test_any_numbers_at_any_size(matrix, data):
    size = data.draw(st.sampled_from(PackedCodec.sizes(matrix.shape[1])))
    rows = packed(matrix, size)
    assert np.isfinite(rows.matrix()).all()
    assert (rows.matrix().any(axis=1) == matrix.any(axis=1)).all()
    assert rows.codes(slice(None))["bits"].shape == (len(matrix), size)
    assert rows.codec.table_bytes <= PackedCodec.table_bytes_for(matrix.shape[1], size)


def test_a_row_decodes_the_same_alone_as_in_a_block():
    rows = packed(normal(400, 100) * np.geomspace(1, 1e-3, 100), 60)
    np.testing.assert_array_equal(np.concatenate([rows[row : row + 1] for row in range(400)]), rows.matrix())


def manual_decoder():
    manual = (Path(__file__).parents[2] / "docs" / "codes.md").read_text("utf-8")
    names = {"np": np}
    exec(re.search(r"def unpack.*?\n\n\n", manual, re.DOTALL)[0], names)
    return names["unpack"]


@pytest.mark.parametrize(("name", "read"), [("a.npz", np.load), ("a.safetensors", load_file)])
@pytest.mark.parametrize("size", [1, 3, 10, 40, 78])
def test_the_manuals_decoder_gives_what_embexplore_opens(tmp_path, name, read, size):
    matrix = normal(300, 60) * np.geomspace(1, 0.05, 60) + 0.3
    matrix[5] = 0
    (path,) = save(space_of(matrix), tmp_path / name, dtype="packed", bytes_per_word=size)
    opened = ee.load(path).vectors
    np.testing.assert_allclose(manual_decoder()(read(path)), opened, rtol=1e-6)
    np.testing.assert_allclose(manual_decoder()(read(path), [9, 2]), opened[[9, 2]], rtol=1e-6)


def test_a_file_of_version_1_opens_for_ever(tmp_path):
    """The row 10 1 1 0011 has the windows 2 and 5, the second radius and the fourth length."""
    tables = {
        "ends": np.uint32([2, 3, 4, 8]),
        "multipliers": np.uint16([3, 1]),
        "offsets": np.uint16([1, 0]),
        "levels": np.int16([-7, -1, 1, 3]),  # At 7 and 5, modulo 4: 3 and −1.
        "scales": np.float32([1, 2]),
        "axes": np.int8([[1, 0], [0, 2]]),  # The heading is (3, −4) / 5.
        "mean": np.float32([0, 1]),
        "radii": np.float32([9, 0.25]),  # The direction is that of (0.15, 0.8).
        "lengths": np.float32([0, 1, 2, 10]),
        "weights": np.float32([1, 1]),
    }
    saved = {f"tables.{name}": table for name, table in tables.items()} | {
        "codes.bits": np.uint8([[0b10110011]])
    }
    np.savez(tmp_path / "a.npz", words=["a"], codec="packed", header=[[1, 2]], **saved)
    expected = 10 * unit(np.array([[0.15, 0.8]]))
    np.testing.assert_allclose(ee.load(tmp_path / "a.npz").vectors, expected, rtol=1e-6)
    np.testing.assert_allclose(manual_decoder()(saved), expected, rtol=1e-6)


def test_the_same_vectors_give_the_same_file_which_opens_without_numba(tmp_path):
    first, second = (
        save(space_of(normal(200, 12)), tmp_path / name, dtype="packed", bytes_per_word=5)[0]
        for name in ("a.safetensors", "b.safetensors")
    )
    assert first.read_bytes() == second.read_bytes()
    code = f"import sys, embexplore; embexplore.load({str(first)!r}); assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("axes", lambda axes: axes[1:]),
        ("levels", lambda levels: levels[1:]),
        ("lengths", lambda table: table * np.nan),
        ("ends", lambda ends: ends[::-1]),
        ("ends", lambda ends: ends + 8),
        ("scales", lambda scales: scales.astype(str)),
        ("mean", None),
    ],
)
def test_tables_that_make_no_sense_get_one_line_even_without_checksums(tmp_path, name, change):
    saved = dict(np.load(save(space_of(normal(50, 12)), tmp_path / "a.npz", dtype="packed")[0]))
    del saved["checksums"]
    table = saved.pop(f"tables.{name}")
    np.savez(tmp_path / "b.npz", **saved, **({f"tables.{name}": change(table)} if change else {}))
    with pytest.raises(
        ee.FileError, match=r"b\.npz is damaged or incomplete \(.*\)\. Download or save it again"
    ):
        ee.load(tmp_path / "b.npz")


def test_what_cannot_be_packed_is_refused(tmp_path):
    with pytest.raises(ee.OptionError, match="bytes is 19, but packed takes 1 to 18 bytes a word at 12 dim"):
        save(space_of(normal(5, 12)), tmp_path / "a.npz", dtype="packed", bytes_per_word=19)
    with pytest.raises(ee.OptionError, match="too long for packed"):
        save(space_of(np.full((2, 4), 3e38)), tmp_path / "a.npz", dtype="packed")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_rows_are_encoded_once_and_only_when_they_are_read(monkeypatch):
    space, counts = ee.load(limit=500), []
    expected = space.rounded("packed", bytes=20).vectors
    encode = PackedCodec.encode
    monkeypatch.setattr(
        PackedCodec, "encode", lambda self, rows: counts.append(len(rows)) or encode(self, rows)
    )
    rows, ids = space.rounded("packed", bytes=20).rows, np.array([7, 3, 7])
    np.testing.assert_array_equal(rows[ids], expected[ids])
    np.testing.assert_array_equal(rows.matrix(), expected)
    assert counts == [2, 498]
