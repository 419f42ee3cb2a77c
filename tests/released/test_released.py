"""Files that version 0.1.0 wrote open whole. `write_files.py` says how they were made."""

import re
from pathlib import Path

import numpy as np
import pytest
from released.contents import ALIASES, DIMS, PROJECTIONS, UNSPACED, VECTOR_FILES, matrix
from sklearn.preprocessing import normalize

import embexplore as ee

FILES = Path(__file__).parent / "files"
MANUAL = Path(__file__).parents[2] / "docs" / "writing.md"
NEW_VECTORS = np.random.default_rng(0).normal(size=(5, DIMS))


def rounded(vectors, dtype):
    if dtype == "int8":
        scales = np.abs(vectors).max(axis=1, keepdims=True) / np.float32(127)
        return np.rint(vectors / np.where(scales > 0, scales, 1)) * scales
    return vectors.astype(dtype).astype(np.float32)


@pytest.mark.parametrize("name", VECTOR_FILES)
def test_every_key_opens_with_its_exact_vector(name):
    words, dtype = VECTOR_FILES[name]
    vectors = rounded(matrix(len(words)), dtype)
    alias_vectors = vectors[list(ALIASES.values())]

    space = ee.load(FILES / name)

    if name.endswith(".npz"):
        assert list(space.words) == words
        np.testing.assert_array_equal(space.vectors, vectors)
    else:  # These formats gave each alias a copy of its row.
        assert list(space.words) == [*words, *ALIASES]
        np.testing.assert_array_equal(space.vectors, np.vstack([vectors, alias_vectors]))
    assert all(alias in space for alias in ALIASES)
    np.testing.assert_array_equal([space[alias] for alias in ALIASES], alias_vectors)


def projected_by_the_manual(name):
    """A projection is read by the function that the manual gives, and not by embexplore."""
    names = {"np": np}
    exec(re.search(r"def project.*?\n\n\n", MANUAL.read_text("utf-8"), re.DOTALL)[0], names)
    with np.load(FILES / name) as saved:
        return names["project"](NEW_VECTORS, saved)


def top_three_axes(vectors):
    return np.linalg.svd(vectors)[2][:3].T


def assert_equal_but_for_the_signs_of_axes(actual, expected):
    signs = np.sign(actual[0] * expected[0])
    np.testing.assert_allclose(actual, expected * signs, atol=1e-5)


def test_an_svd_projection_reduces_new_vectors():
    model = matrix(len(UNSPACED)).astype(np.float64)
    expected = NEW_VECTORS @ top_three_axes(model)
    assert_equal_but_for_the_signs_of_axes(projected_by_the_manual("svd-map.npz"), expected)


def test_a_projection_with_every_step_reduces_new_vectors():
    model = matrix(len(UNSPACED)).astype(np.float64)
    prepared = normalize(model - model.mean(axis=0))
    new_prepared = normalize(NEW_VECTORS - model.mean(axis=0))
    mean = prepared.mean(axis=0)
    # The length that --rescale gives back is 1, since --normalize came before it.
    expected = normalize((new_prepared - mean) @ top_three_axes(prepared - mean))
    assert_equal_but_for_the_signs_of_axes(projected_by_the_manual("pca-map.npz"), expected)


def test_every_file_is_opened_above():
    companions = {"matrix-apart.kv.vectors.npy", "metadata.tsv", "named_metadata.tsv", "other_metadata.tsv"}
    assert {path.name for path in FILES.glob("[!.]*")} == {*VECTOR_FILES, *PROJECTIONS, *companions}
