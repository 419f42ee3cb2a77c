import numpy as np
import pytest
import reference

from embexplore.errors import OptionError
from embexplore.queries.pairing import pair_up
from embexplore.survival.map import counts, layout
from embexplore.survival.map.counts import NeighborCounts


@pytest.fixture
def pairing(monkeypatch):
    """300 words, of which the map has 120, in three batches."""
    monkeypatch.setattr(layout, "MOST_WORDS", 120)
    monkeypatch.setattr(counts, "_WORDS_AT_ONCE", 50)
    space = reference.space_of(reference.wordlike_matrix(300))
    return pair_up(space, space.reduce(5))


def by_brute_force(pairing, k):
    before, after, words = pairing.before.vectors, pairing.after.vectors, range(120)
    kept = [
        reference.kept_by_word(before, after, metric, k, queries=words) for metric in ("cosine", "euclidean")
    ]
    lists = [reference.neighbor_lists(after, metric, k, words) for metric in ("cosine", "euclidean")]
    return [
        *np.rint(np.array(kept) * k).tolist(),
        [len(set(a) & set(b)) for a, b in zip(*lists, strict=True)],
    ]


def test_neighbors_come_from_all_words_at_any_k(pairing):
    for k in (3, 10, 12):
        measured = NeighborCounts(k)
        measured.measure(pairing)
        assert measured.counts.tolist() == by_brute_force(pairing, k)


def test_stopped_work_goes_on_where_it_was(pairing, monkeypatch):
    search, firsts = counts.neighbor_lists, []

    def stopping_once(space, words, depth):
        if space is pairing.after:
            firsts.append(words.ids[0])
            if len(firsts) == 2:
                raise KeyboardInterrupt
        return search(space, words, depth)

    monkeypatch.setattr(counts, "neighbor_lists", stopping_once)
    measured = NeighborCounts(10)
    with pytest.raises(KeyboardInterrupt):
        measured.measure(pairing)
    assert measured.counts.shape == (3, 50)
    measured.measure(pairing)
    assert firsts == [0, 50, 50, 100]
    assert measured.counts.tolist() == by_brute_force(pairing, 10)


def test_lists_too_long_for_the_vocabulary_are_refused(pairing):
    with pytest.raises(OptionError, match="lower k"):
        NeighborCounts(100).measure(pairing)
