"""The neighbourhood's words, places and links, against NumPy, SciPy and scikit-learn."""

import numpy as np
import pytest
from reference import SHAPES, hard_matrix, space_of
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA

import embexplore as ee
from embexplore.analysis.neighborhood import nearest_ids, neighborhoods_of


def pictures_of(space, second, query, k=10, **options):
    comparison = ee.compare(space, second, query, k, **options)
    return neighborhoods_of(
        comparison, nearest_ids(comparison, comparison.original.viewpoint(comparison.asked))
    )


def places_of(picture):
    return np.array([picture.query_xy, *((mark.x, mark.y) for mark in picture.marks)])


def directions_of(space, picture):
    vectors = np.array(
        [space[word] for word in [picture.query, *(mark.word for mark in picture.marks)]], float
    )
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def space():
    return space_of(hard_matrix("plain", 400, 16, seed=0))


def test_it_holds_the_thirty_nearest_and_marks_each_list(space):
    small = space.reduce(5)
    lists = [
        [
            [f"w{row}" for row in np.argsort(cdist(one.vectors[:1], one.vectors, metric)[0])[1:]]
            for metric in ("cosine", "euclidean")
        ]
        for one in (space, small)
    ]
    listed = {word for pair in lists for order in pair for word in order[:10]}
    nearest = {*lists[0][0][:30], *lists[0][1][:10]}
    pictures = pictures_of(space, small, "w0")
    assert [{mark.word for mark in picture.marks} for picture in pictures] == [nearest, nearest | listed]
    for picture, (cosine, euclidean) in zip(pictures, lists, strict=True):
        for word, _, _, kind in picture.marks:
            rest = "elsewhere" if word in listed else "nearby"
            kinds = {(True, True): "both", (True, False): "cosine", (False, True): "euclidean"}
            assert kind == kinds.get((word in cosine[:10], word in euclidean[:10]), rest)


def test_each_side_is_its_own_pca_and_the_second_is_turned_to_match(space):
    small = space.reduce(8)
    before, after = pictures_of(space, small, "w0")
    fitted = 1 + len(before.marks)
    first = PCA(2).fit(directions_of(space, before))
    second = PCA(2).fit(directions_of(small, after)[:fitted])
    expected = [first.transform(directions_of(space, before)), second.transform(directions_of(small, after))]
    expected[0] *= -np.sign(expected[0][0])
    expected[1] = expected[1] @ orthogonal_procrustes(expected[1][:fitted], expected[0])[0]
    for picture, pca, places in zip((before, after), (first, second), expected, strict=True):
        assert picture.variance_shown == pytest.approx(pca.explained_variance_ratio_.sum(), abs=1e-6)
        moved = np.linalg.norm(places_of(picture) - places / np.ptp(places, axis=0).max(), axis=1)
        assert moved[0] < 1e-6
        assert moved.max() < 0.076
        assert pdist(places_of(picture)).min() > 0.05


def test_the_first_side_holds_still_and_a_rotation_changes_nothing(space):
    wide, narrow = (pictures_of(space, space.reduce(dims), "w0") for dims in (16, 3))
    np.testing.assert_array_equal(places_of(wide[0]), places_of(narrow[0]))
    np.testing.assert_allclose(places_of(wide[1]), places_of(wide[0]), atol=1e-4)


def test_each_word_is_linked_to_the_one_most_like_it(space):
    small = space.reduce(5)
    for one, picture in zip((space, small), pictures_of(space, small, "w0"), strict=True):
        directions = directions_of(one, picture)[1:]
        likest = np.argsort(cdist(directions, directions), axis=1)[:, 1]
        assert set(picture.links) == {tuple(sorted(pair)) for pair in enumerate(likest.tolist())}


def test_ties_are_not_linked():
    space = space_of(np.random.default_rng(0).uniform(1, 2, (100, 4)))
    _, after = pictures_of(space, space.reduce(1), "w0")
    assert (after.links, after.variance_shown) == ([], 0)


def test_listed_words_bound_it(space):
    listed = [f"w{row}" for row in range(1, 13)]
    for picture in pictures_of(space, space.reduce(5), "w0", 3, among=listed):
        assert sorted(mark.word for mark in picture.marks) == sorted(listed)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("count", "dims"), [(2, 2), (60, 2), (60, 8)])
def test_hard_vectors_get_finite_places(shape, count, dims):
    matrix = hard_matrix(shape, 60, dims, seed=1)
    space = space_of(matrix[np.argsort(~matrix.any(axis=1), kind="stable")][:count])
    for picture in pictures_of(space, space.reduce(), "w0", 50):
        assert np.isfinite(places_of(picture)).all()
        assert np.ptp(places_of(picture), axis=0).max() < 1.2


@pytest.mark.slow
def test_the_senses_of_mouse_separate():
    sample = ee.load()
    before, _ = pictures_of(sample, sample, "mouse")
    at = {mark.word: (mark.x, mark.y) for mark in before.marks}
    senses = [
        "rat rodent hamster rabbit monkey",
        "keyboard cursor joystick touchpad scroll",
        "gene cell cells human",
    ]
    groups = [[at[word] for word in sense.split()] for sense in senses]
    for index, group in enumerate(groups):
        assert pdist(group).max() < cdist(group, groups[index - 1]).min()
