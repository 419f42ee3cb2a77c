"""Every sentence about a comparison is read back, and checked against the vectors and the lists."""

import re
from collections import Counter

import numpy as np
import pytest
from reference import SHAPES, hard_matrix, space_of

import embexplore as ee
from embexplore.analysis.plane import planes_of
from embexplore.plots.plane_figure import _caption, _subtitle
from embexplore.reduction.method import MatrixMethod

NUMBER = r"(\d+(?:\.\d+)?(?:e[-+]\d+)?)"
TIME = "(Before|After)"


class Cubed(MatrixMethod):
    """Not linear, and with no map."""

    name = "cubed"

    def matrix(self, rows, options):
        return np.cbrt(rows.matrix()[:, : options.dims]) * 7


class Facts:
    """One space's numbers, from its whole matrix and without the code under test."""

    def __init__(self, side):
        self.cosine, self.euclidean = side.cosine.ids, side.euclidean.ids
        self.only_cosine = [row for row in self.cosine if row not in self.euclidean]
        self.only_euclidean = [row for row in self.euclidean if row not in self.cosine]
        self.points = list(side.points.values())
        self.matrix = side.space.rows.matrix().astype(np.float64)
        self.lengths = np.linalg.norm(self.matrix, axis=1)
        self.distances = np.linalg.norm(self.matrix - self.points[1], axis=1)
        with np.errstate(invalid="ignore"):
            cosines = self.matrix @ self.points[0] / self.lengths / np.linalg.norm(self.points[0])
        self.angles = np.degrees(np.arccos(np.clip(cosines, -1, 1)))

    @property
    def picks(self):
        return self.only_cosine, self.only_euclidean


def shows(text, value):
    if "e" in text:
        return float(text) == pytest.approx(value, rel=1e-6, abs=1e-5)
    return abs(float(text) - value) <= 0.5 * 10.0 ** -len(text.partition(".")[2]) + 1e-5 + 1e-8 * value


def same_length(spaces, time):
    facts = spaces[time]
    assert facts.cosine == facts.euclidean
    assert np.ptp(facts.lengths) <= 0.002 * facts.lengths.max()


def zero_vectors(spaces, time):
    assert spaces[time].only_euclidean
    assert not spaces[time].lengths[spaces[time].only_euclidean].any()


def two_points(spaces, time, *shown):
    facts = spaces[time]
    assert not np.array_equal(*facts.points)
    values = [np.nanmean(column[ids]) for column in (facts.angles, facts.lengths) for ids in facts.picks]
    assert all(map(shows, shown, values))


def same_angle(spaces, time):
    angles = spaces[time].angles[np.concatenate(spaces[time].picks)]
    assert np.nanmax(angles) - np.nanmin(angles) < 1e-3


def same_distance(spaces, time):
    distances = spaces[time].distances[np.concatenate(spaces[time].picks)]
    assert np.ptp(distances) <= 1e-5 * distances.max()


def nearly_tied(spaces, time):
    facts = spaces[time]
    own, others = facts.picks
    gap_in_angle = facts.angles[own].max() - np.nanmin(facts.angles[others])
    assert abs(gap_in_angle) < 1e-3 or facts.distances[own].min() == pytest.approx(
        facts.distances[others].max(), rel=1e-5
    )


def length_against_angle(spaces, time, own_angle, other_angle, cause, own_length, other_length):
    facts = spaces[time]
    own, others = facts.picks
    assert shows(own_angle, facts.angles[own].mean())
    assert shows(other_angle, np.nanmean(facts.angles[others]))
    assert float(own_angle) < float(other_angle)
    assert facts.distances[own].mean() > facts.distances[others].mean()
    lengths, rivals = facts.lengths[own], facts.lengths[others]
    if cause == "strays further in length":
        assert ((lengths < rivals.min()) | (lengths > rivals.max())).all()
        for text, group in [(own_length, lengths), (other_length, rivals)]:
            assert shows(text.split()[0], group.min())
            assert shows(text.split()[-1], group.max())
        return
    assert shows(own_length, lengths.mean())
    assert shows(other_length, rivals.mean())
    if cause == "is longer":
        assert lengths.min() > rivals.max()
        assert float(own_length) > float(other_length)
    else:
        assert lengths.max() < rivals.min()
        assert float(own_length) < float(other_length)


def moved_origin(spaces):
    assert spaces["method"] == "pca"
    assert spaces["Before"].matrix.mean(axis=0).any()


def unit_lengths(spaces, rounded, alike):
    assert bool(rounded) == bool(spaces["dtype"])
    if not rounded:
        np.testing.assert_allclose(spaces["After"].lengths, 1, atol=1e-6)
    if alike:
        same_length(spaces, "After")


def shares_of_length(spaces, subject, least, most):
    assert ("eduction" in subject, "ounding" in subject) == (bool(spaces["method"]), bool(spaces["dtype"]))
    before, after = spaces["Before"], spaces["After"]
    ids = [
        row
        for row in before.cosine + before.euclidean + after.cosine + after.euclidean
        if before.lengths[row]
    ]
    shares = 100 * after.lengths[ids] / before.lengths[ids]
    assert shows(least, shares.min())
    assert shows(most, shares.max())
    assert float(least) < float(most)


def overtaking(spaces, *shown):
    before, after = spaces["Before"], spaces["After"]
    new, lost = list(set(after.cosine) - set(before.cosine)), list(set(before.cosine) - set(after.cosine))
    assert all(
        map(shows, shown, [facts.angles[ids].mean() for ids in (new, lost) for facts in (before, after)])
    )
    new_before, new_after, lost_before, lost_after = map(float, shown)
    assert new_before > lost_before
    assert new_after < lost_after


def tied(spaces, time, count, metric):
    facts = spaces[time]
    listed, scores = (
        (facts.cosine, facts.angles) if metric == "cosine" else (facts.euclidean, facts.distances)
    )
    last = scores[listed[-int(count or 1) :]]
    assert np.ptp(last) <= 1e-5 + 1e-12 * last.max()
    assert np.isclose(np.delete(scores, listed), last[-1], atol=1e-5, rtol=1e-12).any()


def nothing_lost(spaces, order):
    before, after = spaces["Before"], spaces["After"]
    assert set(before.cosine) <= set(after.cosine)  # A zero vector may have gained an angle.
    assert set(before.euclidean) == set(after.euclidean)
    in_place = (before.cosine, before.euclidean) == (after.cosine[: len(before.cosine)], after.euclidean)
    assert in_place == (order == "in the same order")


CHECKS = {
    rf"{TIME}, (?:all|the last) (\d+)? ?words? by (\w+) (?:is|are) tied with [^.]*\.": tied,
    r"Nothing was lost: both metrics keep all their neighbours, ([^.]*)\.": nothing_lost,
    rf"{TIME}, all vectors have the same length, so the two metrics rank alike\.": same_length,
    rf"{TIME}, Euclidean distance picks zero vectors, which have no angle\.": zero_vectors,
    rf"Cosine adds up .* different points\. {TIME}, the words that only cosine picks are at {NUMBER}° against "
    rf"{NUMBER}° for those that only distance picks, with lengths of {NUMBER} against {NUMBER}\.": two_points,
    rf"{TIME}, the words that only one metric picks lie at the same angle, [^.]*\.": same_angle,
    rf"{TIME}, the words that only one metric picks are equally far away, [^.]*\.": same_distance,
    rf"{TIME}, some of the words that only one metric picks are nearly tied\.": nearly_tied,
    rf"Cosine sees only [^.]*\. {TIME}, a vector that only cosine picks points closer to .*? \({NUMBER}° against "
    rf"{NUMBER}°(?: on average)?\), but it ([a-z ]+) \((.+?) against (.+?)\), which puts it further away\.": (
        length_against_angle
    ),
    r"The reduction moved the origin to the mean, [^.]*\.": moved_origin,
    r"Every word was set to length 1( and then rounded)?(, where the two metrics rank alike)?\.": unit_lengths,
    rf"(The reduction|Rounding|Reduction and rounding) left these words "
    rf"{NUMBER}% to {NUMBER}% [^.]*\.": shares_of_length,
    rf"Cosine's new words went from {NUMBER}° to {NUMBER}° on average, passing the lost ones "
    rf"\({NUMBER}° to {NUMBER}°\)\.": overtaking,
}


def check_explanation(comparison, spaces):
    """Gives the checks that it ran. A sentence that none of them knows is a failure."""
    text, ran = comparison.explanation, []
    for pattern, check in CHECKS.items():
        for found in re.finditer(pattern, text):
            check(spaces, *found.groups())
            text = text.replace(found[0], "")
            ran.append(check)
    assert not text.strip()
    return ran


def check_tally_and_captions(comparison, spaces):
    before, after = spaces["Before"], spaces["After"]
    kept = [len(set(before.cosine) & set(after.cosine)), len(set(before.euclidean) & set(after.euclidean))]
    agreed = [len(set(facts.cosine) & set(facts.euclidean)) for facts in (before, after)]
    tally = re.search(
        r"Cosine keeps (\d+) of its (\d+) neighbours?, and Euclidean distance keeps (\d+)(?: of its (\d+))?\. "
        r"The two agree on (\d+) words? before, and on (\d+) after",
        " ".join(str(comparison).split()),
    )
    expected = [kept[0], len(before.cosine), kept[1], len(before.euclidean), *agreed]
    assert [int(count) for count in tally.groups(tally[2])] == expected
    assert f"cosine keeps {kept[0]} of its neighbours and Euclidean distance keeps {kept[1]}." in _subtitle(
        comparison
    )

    for time, planes in zip(("Before", "After"), planes_of(comparison), strict=True):
        caption = _caption(planes, 0)
        if "rank alike" in caption:
            same_length(spaces, time)
        assert ("own coordinates" in caption) == (spaces[time].matrix.shape[1] == 2)


def check_one(seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    shape = pick(*SHAPES, "plain", "nearly unit", "whole numbers")
    matrix = hard_matrix(shape if shape in SHAPES else "plain", pick(6, 60), pick(2, 3, 8), seed=seed)
    if shape == "nearly unit":
        matrix *= rng.uniform(0.9992, 1.0008, (len(matrix), 1)) / np.linalg.norm(
            matrix, axis=1, keepdims=True
        )
    elif shape == "whole numbers":
        matrix = rng.integers(-2, 3, matrix.shape)
    method, dtype = (
        pick("svd", "pca", "random", "truncate", Cubed(), None),
        pick(None, None, "int8", "binary"),
    )
    query = pick("w0", "w1", "w0 - w1 + w2", "2 * w3", rng.standard_normal(matrix.shape[1]))
    try:
        space = small = space_of(matrix).prepared(normalize=pick(False, False, True))
        if method:
            small = small.reduce(
                int(rng.integers(1, space.dims + 1)), method, rescale=pick(None, None, "unit", "original")
            )
        if dtype:
            small = small.rounded(dtype)
        comparison = ee.compare(space, small, query, pick(1, 3, 10))
    except ee.QueryError:  # A zero vector, or a point where there is no map.
        return []
    spaces = {
        "Before": Facts(comparison.original),
        "After": Facts(comparison.reduced),
        "method": method,
        "dtype": dtype,
    }
    check_tally_and_captions(comparison, spaces)
    return check_explanation(comparison, spaces)


@pytest.mark.slow
def test_every_sentence_is_true_and_every_kind_occurs():
    ran = Counter(check for seed in range(600) for check in check_one(seed))
    assert set(ran) >= set(CHECKS.values()) - {nearly_tied}  # That one takes a rare accident of rounding.


def test_an_expression_at_unit_length_is_not_said_to_rank_alike():
    space = space_of(hard_matrix("plain", 200, 12, seed=0))
    comparison = ee.compare(space, space.reduce(6, rescale="unit"), "w0 - w1 + w2")
    assert comparison.reduced.cosine.ids != comparison.reduced.euclidean.ids
    assert "rank alike" not in comparison.explanation


def test_rounding_is_not_called_a_reduction():
    space = space_of(hard_matrix("plain", 200, 12, seed=0))
    assert "reduction" not in str(ee.compare(space, space.rounded("int8"), "w0"))
