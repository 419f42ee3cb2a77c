import numpy as np
import pytest

import embexplore as ee
from embexplore.spaces.picking import may_pick, skipped_words


@pytest.fixture(scope="module")
def bundled():
    return ee.load()


def unpicked(space):
    return {space.words[row] for row in np.flatnonzero(~may_pick(space))}


def test_listed_words_are_skipped_with_their_inflections_and_compounds(bundled):
    assert {"asshole", "retard", "morons", "crapped", "shitstorm"} <= unpicked(bundled)
    assert unpicked(bundled) == skipped_words(bundled)


def test_ordinary_words_that_look_like_them_are_not(bundled):
    ordinary = {"assess", "butter", "cocktail", "title", "analysis", "jewish", "gay", "muslim", "mouse"}
    assert ordinary <= set(bundled.words) - unpicked(bundled)
    assert may_pick(bundled).mean() > 0.98


def test_a_part_or_a_reduction_of_the_sample_skips_them_too(bundled):
    part = ee.load(limit=3000).reduce(10)
    assert unpicked(part) == unpicked(bundled) & set(part.words) != set()


def test_nothing_is_skipped_in_the_users_own_model():
    assert may_pick(ee.Space(["asshole", "cat"], np.eye(2))).all()


def test_lookups_are_not_filtered(bundled):
    assert set(bundled.near("idiot").words) & skipped_words(bundled)
