import tracemalloc

import numpy as np
import pandas as pd
import pytest
from reference import brute_force, space_of, wordlike_matrix

import embexplore as ee
from embexplore.analysis import near


@pytest.fixture(scope="module")
def space():
    return space_of(wordlike_matrix())


@pytest.mark.parametrize("dims", [None, 5])
def test_query_vectors_equal_brute_force_across_batches(space, monkeypatch, dims):
    monkeypatch.setattr(near, "_HITS_AT_ONCE", 4 * 30)
    vectors = np.vstack([space.vectors[:1], wordlike_matrix(69, space.dims, seed=5)])
    searched = space.reduce(dims, "pca") if dims else space
    lists = list(
        near.near_many(searched, None, 4, ["cosine", "euclidean"], None, False, query_vectors=vectors)
    )
    assert [found.query for found in lists[::2]] == [str(row) for row in range(70)]
    assert lists[0].words[0] == "w0"  # No row is left out.
    for found in lists:
        point = searched.project(vectors[int(found.query)])
        assert found.ids == brute_force(searched.vectors, point, found.metric, [])[0][:4].tolist()


def test_query_vectors_stand_alone(space):
    with pytest.raises(ee.OptionError, match="no others"):
        near.near_many(space, ["w1"], 4, ["cosine"], None, False, query_vectors=space.vectors[:2])


def test_a_long_expression_costs_only_its_own_memory(space):
    short = [f"w{row % 500}" for row in range(2000)]
    long = " + ".join(short[:400])

    def search(queries):
        tracemalloc.start()
        lists = list(space.near_many(queries, metric="euclidean"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return lists, peak

    plain, usual_peak = search(short)
    mixed, peak = search([*short[:7], long, *short[7:]])
    assert peak < 1.5 * usual_peak
    point = space.vectors[:400].sum(axis=0, dtype=np.float64)
    assert mixed.pop(7).ids == brute_force(space.vectors, point, "euclidean", range(400))[0][:10].tolist()
    assert mixed == plain


def test_a_table_is_not_read_as_its_column_names(space):
    table = pd.DataFrame({"w1": ["w5", "w6"]})
    with pytest.raises(ee.OptionError, match="among is a table"):
        space.near("w0", among=table)
    with pytest.raises(ee.OptionError, match="queries is a table"):
        space.near_many(table)
    assert set(space.near("w0", among=table["w1"]).words) == {"w5", "w6"}
