import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA, KernelPCA

import embexplore as ee
from embexplore.writing import save_projection

MANUAL = Path(__file__).parents[2] / "docs" / "writing.md"
MATRIX = (np.random.default_rng(0).normal(size=(60, 8)) + 2).astype(np.float32)
MATRIX[7] = 0


@pytest.fixture
def space(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return ee.Space([f"w{row}" for row in range(len(MATRIX))], MATRIX)


def by_the_manual(space, x):
    save_projection(space, "map.npz")
    names = {"x": x}
    exec(re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[-1], names)
    return names["y"]


@pytest.mark.parametrize("method", ["svd", "pca", "random", "truncate"])
@pytest.mark.parametrize("rescale", [None, "original", "unit"])
@pytest.mark.parametrize(
    ("center", "normalize"), [(False, False), (True, False), (False, True), (True, True)]
)
def test_the_recipe_gives_the_reduced_vectors(space, method, rescale, center, normalize):
    small = space.prepared(center=center, normalize=normalize).reduce(3, method, rescale=rescale)
    np.testing.assert_allclose(by_the_manual(small, MATRIX), small.vectors, atol=1e-5)


def test_a_new_vector_lands_where_scikit_learn_puts_it(space):
    new = np.arange(8.0)
    expected = PCA(3).fit(MATRIX.astype(float)).transform(new[None])[0]
    np.testing.assert_allclose(np.abs(by_the_manual(space.reduce(3, "pca"), new)), np.abs(expected))


@pytest.mark.parametrize(
    "derive",
    [
        lambda space: space.reduce(6, "random").reduce(4, "pca").reduce(2, rescale="unit"),
        lambda space: space.reduce(4).prepared(center=True, normalize=True),
        lambda space: space.reduce(8, "truncate", rescale="original"),
        lambda space: space.prepared(center=True),
    ],
)
def test_several_steps_fold_into_one_map(space, derive):
    derived = derive(space)
    np.testing.assert_allclose(by_the_manual(derived, MATRIX), derived.vectors, atol=1e-5)


def test_rounding_is_no_part_of_the_map(space):
    small = space.reduce(3)
    np.testing.assert_allclose(by_the_manual(small.rounded("int8"), MATRIX), small.vectors, atol=1e-5)


@pytest.mark.parametrize(
    ("derive", "reason"),
    [
        (lambda space: space, "not reduced"),
        (lambda space: space.reduce(4, KernelPCA(kernel="rbf")).reduce(2), "a transformer made it"),
        (lambda space: space.reduce(4, rescale="unit").reduce(2), "sets lengths between"),
    ],
)
def test_a_space_without_a_linear_map_is_refused(space, derive, reason):
    with pytest.raises(ee.OptionError, match=f"no linear map.*{reason}"):
        save_projection(derive(space), "map.npz")
    assert not Path("map.npz").exists()


def test_the_name_must_end_in_npz(space):
    with pytest.raises(ee.OptionError, match=r"'map\.npy' in \.npz"):
        save_projection(space.reduce(2), "map.npy")
