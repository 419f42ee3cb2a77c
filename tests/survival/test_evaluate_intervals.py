from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from embexplore.survival.evaluate.benchmarks import read_benchmarks
from embexplore.survival.evaluate.intervals import Dependence, spearman_influences


def weighted_spearman(x, y, weights):
    ranks = [np.sign(values[:, None] - values) @ weights for values in (x, y)]
    (xx, xy), (_, yy) = np.cov(ranks, aweights=weights)
    return xy / np.sqrt(xx * yy)


def test_an_influence_is_the_slope_of_the_correlation_in_that_items_weight():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 12, 40).astype(float)  # With many ties.
    y = np.round(x + 3 * rng.normal(size=40))
    even, step = np.full(40, 1 / 40), 1e-7
    assert weighted_spearman(x, y, even) == pytest.approx(stats.spearmanr(x, y)[0])
    slopes = [
        (weighted_spearman(x, y, (1 - step) * even + step * alone) - weighted_spearman(x, y, even)) / step
        for alone in np.eye(40)
    ]
    np.testing.assert_allclose(spearman_influences(x, y), slopes, atol=1e-4)


def test_items_that_share_no_word_get_the_usual_t_interval():
    values = np.random.default_rng(0).normal(size=25)
    found = Dependence([(f"a{i}", f"b{i}") for i in range(25)], [""] * 25).interval(values.mean(), values)
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


@pytest.mark.parametrize("width", [2, 4])
def test_the_margin_equals_a_sum_over_every_two_items(width):
    rng = np.random.default_rng(width)
    items, sections = rng.integers(0, 30, (150, width)), rng.integers(0, 3, 150)  # A word may come twice.
    values = rng.normal(size=30)[items].sum(axis=1) + sections
    related = np.array([[bool(set(a) & set(b)) for b in items] for a in items])
    scaled = np.zeros(150)
    for inside in (sections == section for section in range(3)):
        unrelated = 1 - related[np.ix_(inside, inside)].mean()
        scaled[inside] = (values[inside] - values[inside].mean()) / 150 / np.sqrt(unrelated)
    expected = stats.t.ppf(0.975, int(2 / related.mean()) - 1) * np.sqrt(scaled @ related @ scaled)
    found = Dependence(items.tolist(), sections.tolist()).interval(0.0, values)
    assert found.margin == pytest.approx(expected)


def test_there_is_no_interval_where_nothing_shows_the_spread():
    separate = [(f"a{i}", f"b{i}") for i in range(12)]
    varied = np.arange(12.0)
    assert Dependence(separate[:9], [""] * 9).interval(0.5, varied[:9]).margin == np.inf
    assert Dependence([("cat", b) for _, b in separate], [""] * 12).interval(0.5, varied).margin == np.inf
    assert Dependence(separate, [""] * 12).score_interval(1.0, np.ones(12)).margin == np.inf


def test_sections_of_one_item_are_pooled():
    items, values = [(f"a{i}", f"b{i}") for i in range(12)], np.arange(12.0)
    apart, pooled = (
        Dependence(items, names).interval(0, values) for names in (list("abcdefghijkl"), [""] * 12)
    )
    assert apart == pooled


def coverage(dependence, draws):
    """Of the first space's score, and of the second's less the first's. A draw is (score, influences) for each."""
    first = [dependence.interval(*one) for one, _ in draws]
    gaps = [dependence.interval(b[0] - a[0], b[1] - a[1]) for a, b in draws]
    means = np.array([[one.mean for one in intervals] for intervals in (first, gaps)])
    margins = np.array([[one.margin for one in intervals] for intervals in (first, gaps)])
    return (np.abs(means - means.mean(axis=1, keepdims=True)) <= margins).mean(axis=1)


def pair_draws(items, rng, count=1000):
    """A word's vector errs in all of its pairs, and the second space adds errors to those of the first."""

    def error():
        return rng.normal(size=items.max() + 1)[items].sum(axis=1) / 2 + rng.normal(size=len(items)) / 2

    draws = []
    for _ in range(count):
        truth = error() + rng.normal(size=len(items)) / 2
        ratings, first = np.round(3 * truth), truth + error()
        spaces = first, first + error() / 2
        draws.append(
            [(stats.spearmanr(one, ratings)[0], spearman_influences(one, ratings)) for one in spaces]
        )
    return draws


def analogy_draws(pairs, sections, rng, count=1000):
    """A word pair is easy or hard in all of its questions, and each section has its own level."""

    def error():
        return rng.normal(size=pairs.max() + 1)[pairs].sum(axis=1) + rng.normal(size=len(pairs))

    draws = []
    for _ in range(count):
        first = sections - 0.5 + error()
        spaces = first > 0, first - 0.7 + error() / 2 > 0
        draws.append([(one.mean(), one.astype(float)) for one in spaces])
    return draws


@pytest.mark.slow
@pytest.mark.parametrize(("count", "words"), [(350, 440), (350, 60), (65, 48)])
def test_intervals_for_pairs_cover_about_95_percent(count, words):
    rng = np.random.default_rng(0)
    items = np.array([rng.choice(words, 2, replace=False) for _ in range(count)])
    found = coverage(Dependence(items.tolist(), [""] * count), pair_draws(items, rng))
    assert found == pytest.approx([0.95, 0.95], abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(20, 25, 35), (20,)])
def test_intervals_for_analogies_cover_about_95_percent_where_independent_ones_would_not(sizes):
    groups = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    pairs = np.array([question for group in groups for question in permutations(group, 2)])
    sections = np.repeat(np.arange(len(sizes)), [size * (size - 1) for size in sizes])
    draws = analogy_draws(pairs, sections, np.random.default_rng(0))
    questions = [(f"a{p}", f"b{p}", f"a{q}", f"b{q}") for p, q in pairs]
    assert coverage(Dependence(questions, sections.tolist()), draws) == pytest.approx([0.95, 0.95], abs=0.03)
    as_if_independent = Dependence([[index] for index in range(len(pairs))], sections.tolist())
    assert coverage(as_if_independent, draws)[0] < 0.6


@pytest.mark.slow
def test_intervals_cover_about_95_percent_on_the_items_of_the_standard_benchmarks():
    def numbered(labels):
        return np.unique(labels, return_inverse=True)[1].reshape(np.shape(labels))

    rng = np.random.default_rng(0)
    *rated, questions = read_benchmarks()
    for one in rated:
        found = coverage(
            Dependence(one.items, [""] * len(one.items)), pair_draws(numbered(one.items), rng, 500)
        )
        assert found == pytest.approx([0.95, 0.95], abs=0.03)
    pairs = numbered([(f"{a} {b}", f"{c} {d}") for a, b, c, d in questions.items])
    draws = analogy_draws(pairs, 0.6 * (numbered(questions.sections) % 5), rng, 500)
    found = coverage(Dependence(questions.items, questions.sections), draws)
    assert found == pytest.approx([0.95, 0.95], abs=0.03)
