"""A list that ends in a tie says so, and so does a reduction that loses nothing."""

import numpy as np
import pytest
from plot_checks import all_text
from reference import hard_matrix, space_of

import embexplore as ee

TIED = "After, all 10 words by cosine are tied with others that are left out"


@pytest.fixture(scope="module")
def space():
    return space_of(hard_matrix("plain", 200, 12, seed=0))


def text_of(result):
    return " ".join(str(result).split())


def test_one_dimension_ties_every_word_by_cosine(space):
    comparison = ee.compare(space, space.reduce(1), "w0")
    record = comparison.to_dict()
    assert record["original"]["tied"] == {"cosine": 0, "euclidean": 0}
    assert record["reduced"]["tied"] == {"cosine": 10, "euclidean": 0}
    assert comparison.explanation.startswith(TIED)
    assert text_of(comparison).count(" =") == 10 + 1  # The words, and the key.
    assert " =" not in text_of(ee.compare(space, space.reduce(2), "w0"))


@pytest.mark.parametrize("k", [1, 5, 10, 199])
def test_ties_of_sign_bits_are_those_of_the_hamming_distance(space, k):
    signs = space.rounded("binary").vectors > 0
    differing = np.sort((signs[1:] != signs[0]).sum(axis=1))
    expected = int((differing[:k] == differing[k]).sum()) if k < len(differing) else 0
    record = ee.compare(space, space.rounded("binary"), "w0", k).to_dict()
    assert record["reduced"]["tied"]["cosine"] == expected


def test_near_says_when_a_whole_list_is_tied(space):
    assert "By cosine these words are all tied" in text_of(space.reduce(1).near("w0"))
    assert "tied" not in text_of(space.reduce(2).near("w0"))


@pytest.mark.slow
def test_figures_name_the_tie(space):
    line = space.reduce(1)
    for figure in (
        ee.plots.plane(space, line, "w0"),
        ee.plots.plane(space, line, "w0", only="after"),
        ee.plots.flow(space, line, "w0"),
        ee.plots.map(space, "w0", reduced=line),
    ):
        assert TIED in all_text(figure)


def test_the_full_width_says_that_nothing_was_lost(space):
    sentence = "Nothing was lost: both metrics keep all their neighbours, in the same order."
    assert sentence in ee.compare(space, space.reduce(12), "w0").explanation
    assert "Nothing was lost" not in ee.compare(space, space.reduce(2), "w0").explanation
