import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plot_checks import all_text, assert_legible, drawn, random_space, words_on

import embexplore as ee
from embexplore import plots
from embexplore.analysis.plane import planes_of
from embexplore.plots.placement import place_labels

NEIGHBOR_KINDS = ("cosine", "euclidean", "both")


@pytest.fixture(scope="module")
def english():
    space = ee.load()
    return space, space.reduce(50)


def distances_and_angles(vectors, point):
    vectors, point = np.asarray(vectors, np.float64), np.asarray(point, np.float64)
    cosines = vectors @ point / np.linalg.norm(vectors, axis=1) / np.linalg.norm(point)
    return np.column_stack([np.linalg.norm(vectors - point, axis=1), np.arccos(np.clip(cosines, -1, 1))])


def assert_same_points(found, expected):
    np.testing.assert_allclose(
        found[np.argsort(found[:, 0])], expected[np.argsort(expected[:, 0])], atol=2e-6
    )


@pytest.mark.parametrize(("dims", "method"), [(1, "svd"), (2, "svd"), (5, "pca"), (12, "random")])
@pytest.mark.parametrize("k", [1, 20])
def test_every_drawn_point_has_its_true_distance_and_angle(dims, method, k):
    space = random_space(30, shift=0)  # With k = 20, many neighbours have a negative cosine.
    reduced = space.reduce(dims, method)
    figure = plots.plane(space, reduced, "w0", k)
    for axes, side in zip(figure.axes[:2], (space, reduced), strict=True):
        (query,) = drawn(axes, "query")
        points = np.concatenate([drawn(axes, kind) for kind in (*NEIGHBOR_KINDS, "elsewhere", "other")])
        assert_same_points(
            distances_and_angles(points, query), distances_and_angles(side.vectors[1:], side["w0"])
        )


def test_markers_show_which_metric_picks_each_word(english):
    figure = plots.plane(*english, "mouse")
    for axes, side in zip(figure.axes[2:], english, strict=True):
        truth = distances_and_angles(side.vectors, side["mouse"])
        by_distance, by_angle = (set(order[1:11]) for order in np.argsort(truth, axis=0).T)
        groups = (by_angle - by_distance, by_distance - by_angle, by_angle & by_distance)
        for kind, rows in zip(NEIGHBOR_KINDS, groups, strict=True):
            assert rows
            assert_same_points(
                distances_and_angles(drawn(axes, kind), *drawn(axes, "query")), truth[list(rows)]
            )
        looks = {line.get_label(): (line.get_marker(), line.get_markerfacecolor()) for line in axes.lines}
        assert len({looks[kind][0] for kind in (*NEIGHBOR_KINDS, "query", "elsewhere")}) == 5


@pytest.mark.parametrize("dims", [2, 6])
def test_the_shaded_regions_hold_the_neighbours_and_no_one_else(dims):
    space = random_space()
    axes = plots.plane(space, space.reduce(dims), "w3", 20).axes[1]
    wedge, disc, overlap = (patch.get_path() for patch in axes.patches[:3])
    for region, kinds in ((wedge, {"cosine", "both"}), (disc, {"euclidean", "both"}), (overlap, {"both"})):
        inside = {
            kind: region.contains_points(drawn(axes, kind))
            for kind in (*NEIGHBOR_KINDS, "other", "elsewhere")
        }
        assert not any(inside[kind].any() for kind in inside.keys() - kinds)
        assert sum((~inside[kind]).sum() for kind in kinds) <= 2  # The last of each list is on the rim.


def test_panels_are_equal_and_have_one_scale(english):
    figure = plots.plane(*english, "bank")
    figure.draw_without_rendering()
    for axes in figure.axes:
        np.testing.assert_allclose(axes.bbox.size, figure.axes[0].bbox.size)
        origin, diagonal = axes.transData.transform([(0, 0), (1, 1)])
        assert diagonal[0] - origin[0] == pytest.approx(diagonal[1] - origin[1])
    assert figure.axes[2].viewLim.width < figure.axes[0].viewLim.width / 1.5
    assert "Distances between two other words mean nothing" in all_text(figure)


def test_two_dimensional_data_keeps_its_own_coordinates():
    space = random_space(40, 2, shift=0)
    axes = plots.plane(space, space.reduce(1), [0.5, -1.0], 3).axes[0]
    assert drawn(axes, "query").tolist() == [[0.5, -1.0]]
    points = np.concatenate([drawn(axes, kind) for kind in (*NEIGHBOR_KINDS, "elsewhere", "other")])
    assert_same_points(points, space.vectors)


def test_an_expression_gets_each_metrics_own_plane():
    space = random_space()
    figure = plots.plane(space, space.reduce(4), "w1 - w2 + w3")
    terms = space.vectors[1:4].astype(np.float64)
    points = {0: [1, -1, 1] @ (terms / np.linalg.norm(terms, axis=1)[:, None]), 2: [1, -1, 1] @ terms}
    assert len(figure.axes) == 8
    neighbors = np.concatenate([drawn(figure.axes[0], kind) for kind in NEIGHBOR_KINDS])
    points[0] *= np.linalg.norm(neighbors, axis=1).mean() / np.linalg.norm(points[0])
    assert "Only the direction of cosine's point matters" in all_text(figure)
    for column, point in points.items():
        axes = figure.axes[column]
        found = distances_and_angles(drawn(axes, "term"), *drawn(axes, "query"))
        assert_same_points(found, distances_and_angles(terms, point))
        assert {line.get_markerfacecolor() for line in axes.lines if line.get_label() == "term"} == {"white"}
        layers = {line.get_label(): line.get_zorder() for line in axes.lines}
        assert layers["term"] > layers["both"]
        assert {"w1", "w2", "w3"} <= set(words_on(axes))
    assert not len(drawn(figure.axes[0], "euclidean"))
    assert not len(drawn(figure.axes[2], "cosine"))


def assert_all_named(comparison):
    figure = comparison.plot()
    assert_legible(figure)
    planes = [plane for same_metric in zip(*planes_of(comparison), strict=True) for plane in same_metric]
    for plane, whole, zoom in zip(planes, figure.axes, figure.axes[len(planes) :], strict=False):
        named = {*words_on(whole), *words_on(zoom)}
        assert {mark.word for mark in plane.marks if mark.kind != "elsewhere"} <= named
        for axes in (whole, zoom):
            centres = axes.transData.transform(np.concatenate([drawn(axes, kind) for kind in NEIGHBOR_KINDS]))
            for text in axes.texts:
                box = text.get_window_extent()
                assert not box.count_contains(centres), text.get_text()
                assert axes.bbox.count_contains(box.corners()) == 4, text.get_text()


@pytest.mark.slow
@pytest.mark.parametrize("row", range(7, 30_000, 3000))
def test_real_neighbours_are_all_named_without_overlap(english, row):
    assert_all_named(ee.compare(*english, row))


@pytest.mark.slow
@pytest.mark.parametrize(("query", "k"), [("coffee", 1), ("bank", 50), ("king - man + woman", 10)])
def test_short_and_long_lists_are_all_named_without_overlap(english, query, k):
    assert_all_named(ee.compare(*english, query, k))


def awkward_cases():
    space = random_space()
    twins = ee.Space(list("abcdefg"), [[1, 2, 3]] * 5 + [[0, 0, 0], [-1, -2, -3]])
    return {
        "unit lengths": (unit := space.prepared(normalize=True), unit.reduce(5, rescale="unit"), "w0"),
        "another model": (space, random_space(200, 7, seed=1), "w0"),
        "a vector": (space, space.reduce(3, "pca"), np.arange(12.0)),
        "one dimension": (space, space.reduce(1), "w0"),
        "twins and a zero": (twins, twins.reduce(2), "a"),
        "two words": (pair := random_space(2, 3), pair.reduce(2), "w0"),
        "far from the origin": (far := ee.Space(space.words, space.vectors + 1e5), far.reduce(2), "w0"),
        "tiny": (tiny := ee.Space(space.words, space.vectors * 1e-20), tiny.reduce(3), "w0"),
    }


@pytest.mark.parametrize("case", awkward_cases())
@pytest.mark.filterwarnings("error")
def test_awkward_vectors_are_all_named_without_overlap(case):
    assert_all_named(ee.compare(*awkward_cases()[case], 6))


@pytest.mark.parametrize("query", ["apple", "bank", "paris - france + italy"])
def test_the_angle_is_written_inside_its_wedge(english, query):
    figure = plots.plane(*english, query)
    figure.draw_without_rendering()
    for axes in figure.axes[:2]:
        (text,) = (text for text in axes.texts if text.get_text().endswith("°"))
        corners = axes.transData.inverted().transform(text.get_window_extent().corners())
        assert axes.patches[0].get_path().contains_points(corners).all()


@pytest.mark.parametrize(("only", "index"), [("before", 0), ("after", 1)])
@pytest.mark.parametrize(("query", "panels", "type_size"), [("mouse", 2, 16), ("king - man + woman", 4, 13)])
def test_a_slide_names_one_spaces_neighbours_in_large_type(english, only, index, query, panels, type_size):
    figure = plots.plane(*english, query, only=only)
    assert_legible(figure)
    width, height = figure.get_size_inches()
    assert (len(figure.axes), width / height) == (panels, pytest.approx(16 / 9))
    named = {word for axes in figure.axes for word in words_on(axes)}
    here, there = (
        {word for metric in ("cosine", "euclidean") for word in side.near(query, metric=metric).words}
        for side in (english[index], english[1 - index])
    )
    assert named & (here | there) == here
    assert min(text.get_fontsize() for text in figure.axes[1].texts) * (40 / 3) / width >= type_size


@pytest.mark.parametrize("case", awkward_cases())
@pytest.mark.filterwarnings("error")
def test_awkward_vectors_make_a_legible_slide(case):
    assert_legible(plots.plane(*awkward_cases()[case], 6, only="after"))


@pytest.mark.slow
def test_a_list_too_long_to_name_says_so():
    space = random_space(400)
    for only in (None, "after"):
        figure = plots.plane(space, space.reduce(4), "w0", 130, only=only)
        assert_legible(figure)
        assert "For lack of room" in all_text(figure)


def test_a_large_vocabulary_is_sampled_but_keeps_the_nearest():
    space = random_space(2000)
    comparison = ee.compare(space, space.reduce(4), "w0")
    viewpoints = [side.viewpoint(comparison.asked) for side in comparison.sides.values()]
    (plane,), _ = planes_of(comparison, most_others=500, viewpoints=viewpoints)
    assert not plane.others_are_all
    assert len(plane.others) <= 500
    points = np.vstack([plane.others, [(mark.x, mark.y) for mark in plane.marks]])
    nearest = np.sort(distances_and_angles(points, plane.query_xy), axis=0)[:25]
    np.testing.assert_allclose(
        nearest, np.sort(distances_and_angles(space.vectors[1:], space["w0"]), axis=0)[:25]
    )


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 25), st.sampled_from([0.0, 5.0, 60.0]))
def test_placed_labels_are_inside_and_clear_of_each_other_and_of_markers(seed, count, spread):
    rng = np.random.default_rng(seed)
    markers = np.column_stack([np.clip(rng.normal(100, spread, (count, 2)), 0, 200), np.full(count, 4.0)])
    sizes = np.column_stack([rng.uniform(10, 90, count), np.full(count, 11.0)])
    anchors = np.column_stack([markers, np.zeros(count)])
    spots = place_labels(
        anchors,
        sizes,
        area=(200, 200),
        markers=markers,
        lines=np.empty((0, 2)),
        optional=np.zeros(count, bool),
    )
    placed = [index for index, spot in enumerate(spots) if spot is not None]
    assert len(placed) >= min(count, 8)
    centres, halves = np.array([spots[index][:2] for index in placed]), sizes[placed] / 2
    assert ((centres >= halves) & (centres <= 200 - halves)).all()
    overlaps = (np.abs(centres[:, None] - centres) < halves[:, None] + halves).all(axis=2)
    assert overlaps.sum() == len(placed)  # Each with itself.
    assert not (np.abs(markers[:, None, :2] - centres) < halves).all(axis=2).any()
