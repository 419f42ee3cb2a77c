from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex
from plot_checks import all_text, assert_legible, drawn, random_space

import embexplore as ee
from embexplore import plots
from embexplore.plots.method_styles import method_styles
from embexplore.plots.style import BLUE, RED

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.slow]
METRICS = ("cosine", "euclidean")
BOTH_SHAPES = pytest.mark.parametrize("narrow", [False, True])


@pytest.fixture(scope="module")
def study():
    return ee.study(ee.load(limit=1500), dims=[10, 50, 200], sample=300, measures="rnx", controls=True)


@BOTH_SHAPES
def test_every_method_is_overlaid_with_its_numbers_and_intervals(study, narrow):
    figure = plots.survival(study, narrow=narrow)
    assert_legible(figure)
    *kept, lead = figure.axes[:3]
    for place, method in enumerate(["svd", "pca", "random"]):
        rows = study.by_method[method]
        for metric, kept_axes, pair_axes in zip(METRICS, kept, figure.axes[3:], strict=True):
            assert drawn(kept_axes, method).tolist() == [
                [r.dims, getattr(r.neighbors_kept, metric)] for r in rows
            ]
            assert drawn(pair_axes, method)[:, 1].tolist() == [
                getattr(r.pair_correlation, metric) for r in rows
            ]
            edge = kept_axes.collections[place].get_paths()[0].vertices
            margin = getattr(rows[1].neighbors_kept, f"{metric}_margin")
            assert np.ptp(edge[edge[:, 0] == rows[1].dims, 1]) == pytest.approx(2 * margin)
        assert drawn(lead, method)[:, 1].tolist() == [r.neighbors_kept.difference for r in rows]
        won = [[r.dims, r.neighbors_kept.difference] for r in rows if r.neighbors_kept.winner != "neither"]
        assert drawn(lead, f"{method} won").tolist() == won


def test_the_strip_above_each_width_names_its_best_method(study):
    figure = study.plot()
    boxes = [artist for artist in figure.artists if hasattr(artist, "get_width")]
    assert {best.is_clear for best in study.best} == {True, False}
    for best in [best for best in study.best if best.runner_up]:
        x, _ = figure.axes[METRICS.index(best.metric)].transData.transform((best.dims, 0))
        (box,) = [box for box in boxes if box.get_window_extent().containsx(x)]
        leaders = {best.method} if best.is_clear else {best.method, best.runner_up}
        assert set(box.get_label().split(" ≈ ")) == leaders


@BOTH_SHAPES
@pytest.mark.parametrize("kind", ["one row", "one width", "full width", "against"])
def test_methods_of_one_width_each_get_bars(kind, narrow):
    options, count = {
        "one row": ({"dims": 4, "method": "svd"}, 1),
        "one width": ({"dims": 4}, 3),
        "full width": ({"dims": 12}, 3),
        "against": ({"against": random_space(dims=3, seed=1)}, 1),
    }[kind]
    study = ee.study(random_space(), sample=40, **options)
    figure = plots.survival(study, narrow=narrow)
    assert_legible(figure)
    rows = [row for row in study.rivals if row.dims == study.results[0].dims]
    bars = {one.get_label(): one for one in figure.axes[0].containers}
    assert len(rows) == count
    for metric, colour in zip(METRICS, (BLUE, RED), strict=True):
        assert bars[metric].datavalues.tolist() == [getattr(row.neighbors_kept, metric) for row in rows]
        assert to_hex(bars[metric][0].get_facecolor()) == colour


def test_a_star_marks_the_bars_of_the_best_method():
    figure = ee.study(random_space(), method=["random", "truncate"], dims=12, sample=200).plot()
    assert drawn(figure.axes[0], "best")[:, 1].astype(int).tolist() == [1, 1]


@BOTH_SHAPES
def test_the_waterfall_runs_from_zero_through_each_control_to_the_lead(study, narrow):
    figure = plots.causes(study, narrow=narrow)
    assert_legible(figure)
    led = [causes for causes in study.causes if causes.lead.low > 0]
    assert len(led) > 1
    for axes, causes in zip(figure.axes, led, strict=True):
        lead, restored, widened = (
            kept - causes.euclidean
            for kept in (causes.cosine, causes.lengths_restored, causes.angles_widened)
        )
        spans = [(bar.get_xy()[:, 0].min(), bar.get_xy()[:, 0].max()) for bar in axes.patches]
        expected = [(0, lead), (0, restored), (restored, widened), (widened, lead)]
        np.testing.assert_allclose(spans, np.sort(expected), atol=1e-12)
        assert f"{restored / lead:.0%} of the lead" in [text.get_text() for text in axes.texts]
        assert axes.get_xlim() == figure.axes[0].get_xlim()


def test_several_studies_share_one_figure_of_causes(study):
    one = replace(study, causes=study.causes[1:2])
    text = all_text(plots.causes({"first": one, "second": one}))
    assert "first, 50 dimensions" in text
    assert "second, 50 dimensions" in text


def test_a_study_without_controls_has_no_causes_to_draw():
    with pytest.raises(ee.OptionError, match="controls"):
        plots.causes(ee.study(random_space(), method="pca", dims=4, sample=40))


def test_narrow_rnx_curves_are_legible(study):
    assert_legible(plots.rnx(study, narrow=True))


@BOTH_SHAPES
def test_many_methods_with_awkward_names_stay_legible_text(narrow):
    names = ["_hidden", "$x$", "bell\x07", "long " * 30, *"abcdefg"]
    study = ee.study(random_space(), dict.fromkeys(names, "pca"), dims=[3, 6], sample=40)
    figure = plots.survival(study, narrow=narrow)
    assert_legible(figure)
    labels = [text.get_text() for text in figure.legends[0].texts]
    assert labels[:2] == ["_hidden", "$x$"]
    assert "\x07" not in all_text(figure)


def test_each_method_has_its_own_look_in_every_figure():
    styles = method_styles(["mine", "pca", *"abcdefghijk"])
    assert styles["pca"] == method_styles(["pca"])["pca"]
    assert len({(style["color"], style["linestyle"]) for style in styles.values()}) == len(styles)
    assert not {BLUE, RED} & {style["color"] for style in styles.values()}


def test_rnx_labels_follow_their_curves_where_a_wider_fit_keeps_less():
    study = ee.study(ee.load(limit=1000), method="whiten", dims=[50, 300], sample=100, measures="rnx")
    heights = {text.get_text(): text.get_position()[1] for text in plots.rnx(study).axes[0].texts}
    assert heights["50"] > heights["300"]
    for row in study.results:
        ends = [values[-1] for values in row.extras["rnx"].values()]
        assert heights[str(row.dims)] == pytest.approx(np.mean(ends))
