import subprocess

import numpy as np
import pytest
import reference
from scipy.spatial import KDTree

import embexplore as ee
from embexplore.errors import OptionError
from embexplore.feedback import Meter, listening
from embexplore.survival.map import layout
from embexplore.survival.map.layout import is_laid_out, layout_of


def laid_out(space):
    return layout_of(space, space.rows.store)


def share_kept(neighbors, positions, queries):
    """Of these words' lists, the share that is among their ten nearest dots."""
    dots = KDTree(positions).query(positions[queries], 11)[1]
    return np.mean([len(set(true) & set(near)) / 10 for true, near in zip(neighbors, dots, strict=True)])


@pytest.mark.slow
def test_the_samples_map_keeps_over_35_percent_of_cosine_neighbors(monkeypatch):
    monkeypatch.setattr(layout, "layout_table", None)  # It comes with the package.
    space = ee.load()
    found = laid_out(space)
    directions = space.vectors / np.linalg.norm(space.vectors, axis=1, keepdims=True)
    queries = np.arange(0, len(space), 15)
    cosines = directions[queries] @ directions.T
    cosines[np.arange(len(queries)), queries] = -np.inf
    kept = share_kept(np.argpartition(-cosines, 10)[:, :10], found.positions, queries)
    assert found.ids.tolist() == list(range(30_000))
    assert kept >= 0.35
    assert found.kept["cosine"] == pytest.approx(kept, abs=0.015)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"limit": 100}, {"center": True}])
def test_a_changed_sample_needs_a_map_of_its_own(options):
    space = ee.load(**options)
    assert not is_laid_out(space, space.rows.store)


@pytest.mark.slow
def test_a_layout_has_the_first_words_says_what_it_keeps_and_is_made_once(tmp_path, monkeypatch):
    monkeypatch.setattr(layout, "MOST_WORDS", 200)
    matrix = reference.wordlike_matrix(300, 8)
    matrix[3] = 0
    reference.space_of(matrix).save(tmp_path / "model.npz")
    found = laid_out(ee.load(tmp_path / "model.npz"))

    assert found.ids.tolist() == [row for row in range(201) if row != 3]
    for metric in ("cosine", "euclidean"):
        neighbors = reference.neighbor_lists(matrix[found.ids], metric, 10)
        assert found.kept[metric] == pytest.approx(share_kept(neighbors, found.positions, np.arange(200)))
    assert found.kept["cosine"] > 0.5
    assert np.array_equal(laid_out(reference.space_of(matrix)).positions, found.positions)  # It is seeded.

    monkeypatch.setattr(layout, "layout_table", None)
    assert np.array_equal(laid_out(ee.load(tmp_path / "model.npz")).positions, found.positions)


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "count", "dims"), [("plain", 41, 1), ("twins", 120, 5), ("far", 60, 5)])
def test_hard_vectors_get_a_map_with_some_width_and_height(shape, count, dims):
    positions = laid_out(reference.space_of(reference.hard_matrix(shape, count, dims, 0))).positions
    assert np.isfinite(positions).all()
    assert (np.ptp(positions, axis=0) > 0).all()


def test_too_few_words_are_refused():
    with pytest.raises(OptionError, match="too small for a map: load at least 41 words"):
        laid_out(reference.space_of(reference.wordlike_matrix(40)))


@pytest.mark.slow
def test_a_stopped_layout_leaves_no_process_and_no_result(tmp_path, monkeypatch):
    started, popen = [], subprocess.Popen

    def recorded(*arguments, **options):
        started.append(popen(*arguments, **options))
        return started[-1]

    class Stopping(Meter):
        def show(self, label, fraction):
            if started:
                raise KeyboardInterrupt

    reference.space_of(reference.wordlike_matrix(2000)).save(tmp_path / "model.npz")
    space = ee.load(tmp_path / "model.npz")
    monkeypatch.setattr(subprocess, "Popen", recorded)
    with listening(Stopping()), pytest.raises(KeyboardInterrupt):
        laid_out(space)
    assert started[0].returncode not in (None, 0)
    assert not is_laid_out(space, space.rows.store)
