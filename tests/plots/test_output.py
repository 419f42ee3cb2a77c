"""Saving, the command line, users' words as type, and living beside the user's own matplotlib."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from click.testing import CliRunner
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.image import imread
from plot_checks import all_text, assert_legible, random_space, words_on

import embexplore as ee
from embexplore import plots
from embexplore.cli import cli
from embexplore.plots.saving import check_figure_path, figure_bytes, save_figure

SIGNATURES = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}
UNDRAWABLE = "\U00018b00\U00018b01"  # Khitan small script


def small_figure():
    return plots.toy(points=20, k=3)


@pytest.mark.parametrize("format", SIGNATURES)
def test_the_name_chooses_the_format_and_the_bytes_never_change(tmp_path, monkeypatch, format):
    path = tmp_path / f"figure.{format.upper()}"
    path.write_text("an older figure")
    save_figure(small_figure(), path)
    assert path.read_bytes().startswith(SIGNATURES[format])
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")  # matplotlib's clock
    assert figure_bytes(small_figure(), format) == path.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.jpg", r"'a\.jpg'.*\.png, \.svg or \.pdf"), ("a", "'a'"), ("no/a.png", "no folder")],
)
def test_a_bad_path_is_refused_and_leaves_nothing(tmp_path, name, message):
    with pytest.raises(ee.EmbexploreError, match=message):
        check_figure_path(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_users_settings_neither_change_nor_show():
    expected = imread(BytesIO(figure_bytes(small_figure(), "png")))
    theirs = {"font.size": 30, "axes.facecolor": "black", "text.usetex": True, "xtick.labelsize": 2}
    with matplotlib.rc_context(
        theirs | {"figure.autolayout": True, "savefig.bbox": "tight", "axes.grid": True}
    ):
        before = matplotlib.rcParams.copy()
        small_figure().savefig(saved := BytesIO(), format="png")
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert np.array_equal(imread(BytesIO(saved.getvalue())), expected)


def test_threads_draw_the_same_figure():
    before = matplotlib.rcParams.copy()
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: figure_bytes(small_figure(), "svg"), range(4)))) == 1
    assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_a_notebook_gets_a_picture():
    picture, metadata = small_figure()._repr_png_()
    assert imread(BytesIO(picture)).shape[1] == pytest.approx(2 * metadata["width"], abs=2)


@pytest.mark.filterwarnings("error")
def test_words_stay_text(caplog):
    words = ["$x$", "<b>", "_a", r"$\frac$", "a--b&", "tab\there", "long" * 500]
    space = random_space(7, words=words)
    reduced = space.reduce(3)
    for figure in (
        plots.plane(space, reduced, words[3]),
        plots.flow(space, reduced, words[3]),
        plots.map(space, words),
    ):
        assert {*words[:3], r"tab\there"} <= {word for axes in figure.axes for word in words_on(axes)}
        assert_legible(figure)
        ElementTree.fromstring(figure_bytes(figure, "svg"))
    dollars, plain = (
        text.get_window_extent().width
        for text in plots.map(random_space(2, words=["$x$", "x"]), ["$x$", "x"]).axes[0].texts
    )
    assert dollars > 2.5 * plain
    assert not caplog.records


@pytest.mark.filterwarnings("error")
def test_a_word_that_no_font_has_gets_one_notice(caplog):
    space = random_space(words=[UNDRAWABLE])
    figure = plots.plane(space, space.reduce(3), UNDRAWABLE)
    if not caplog.records and UNDRAWABLE in all_text(figure):
        pytest.skip("This machine has a font for Khitan.")
    figure_bytes(figure, "pdf")
    (record,) = caplog.records
    assert record.getMessage().startswith("No installed font can draw")
    assert r"\U00018b00" in all_text(figure)


def write_font(path, characters):
    pen = TTGlyphPen(None)
    pen.moveTo((100, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "peak"])
    builder.setupCharacterMap({ord(char): "peak" for char in characters})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "peak": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "peak": (1000, 100)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable(
        {"familyName": "Peaks", "styleName": "Regular", "psName": "Peaks", "fullName": "Peaks"}
    )
    builder.setupOS2(sTypoAscender=800, sTypoDescender=-200)
    builder.setupPost()
    builder.save(path)


@pytest.mark.slow
def test_a_newly_installed_font_is_used_and_pyplot_is_not(tmp_path):
    write_font(tmp_path / "peaks.ttf", "日本")
    script = f"""
import sys
from matplotlib import font_manager
import embexplore as ee
from embexplore import plots

font_manager.findSystemFonts = lambda: [{str(tmp_path / "peaks.ttf")!r}]
space = ee.Space(["日本", "a", "b"], [[1, 2, 3], [2, 1, 0], [0, 1, 5]])
figure = plots.plane(space, space, "日本")
plots.save(figure, {str(tmp_path / "figure.pdf")!r})
assert "日本" in [text.get_text() for text in figure.axes[0].texts]
assert not {{"matplotlib.pyplot", "sklearn", "scipy"}} & set(sys.modules)
"""
    (tmp_path / "draw.py").write_text(script, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(
        [sys.executable, tmp_path / "draw.py"], capture_output=True, text=True, env=environment
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    space = random_space(80, 6)
    path = tmp_path_factory.mktemp("model") / "vectors.txt"
    path.write_text("".join(f"{word} {' '.join(map(str, space[word]))}\n" for word in space))
    return str(path)


@pytest.mark.parametrize(
    ("arguments", "draw"),
    [
        (
            "toy --points 30 -k 4 --seed 2 --vector 1,2",
            lambda _: plots.toy(points=30, k=4, seed=2, vector=(1, 2)),
        ),
        ("plane w1 -k 3 --dims 2", lambda space: plots.plane(space, space.reduce(2), "w1", 3)),
        ("plane w1 --only after", lambda space: plots.plane(space, space.reduce(), "w1", only="after")),
        ("flow --row 2 --method pca", lambda space: plots.flow(space, space.reduce(3, "pca"), "w2")),
        ("shepard --seed 1", lambda space: plots.shepard(space, space.reduce(), seed=1)),
        ("spectrum", plots.spectrum),
        ("map w0 --arrow w1 w2", lambda space: plots.map(space, ["w0"], arrows=[("w1", "w2")])),
        ("survival --method svd --dims 2,4", lambda space: ee.study(space, method="svd", dims=[2, 4]).plot()),
        ("rnx --method pca", lambda space: plots.rnx(ee.study(space, method="pca", measures=["rnx"]))),
    ],
)
def test_the_command_draws_what_python_draws(tmp_path, model, arguments, draw):
    path = tmp_path / "figure.svg"
    result = CliRunner().invoke(
        cli, ["plot", *arguments.split(), "-o", str(path)], env={"EMBEXPLORE_MODEL": model}
    )
    assert (result.exit_code, result.output) == (0, f"Note: Wrote {path}.\n")
    assert path.read_bytes() == figure_bytes(draw(ee.load(model)), "svg")


@pytest.mark.slow
def test_causes_runs_the_controls_beside_a_named_method(tmp_path):
    path = tmp_path / "causes.svg"
    options = ["--limit", "3000", "--sample", "200", "--method", "svd", "--dims", "50"]
    assert CliRunner().invoke(cli, ["plot", "causes", *options, "-o", str(path)]).exit_code == 0
    study = ee.study(ee.load(limit=3000), sample=200, method="svd", dims=50, controls=True)
    assert path.read_bytes() == figure_bytes(plots.causes(study), "svg")


def test_a_map_leaves_out_a_files_unknown_words_but_not_typed_ones(tmp_path, model):
    listed, path = tmp_path / "words.txt", tmp_path / "map.svg"
    listed.write_text("w7\nnowhere\nW2\nw5\n")
    arguments = ["plot", "map", "-m", model, "--query-file", str(listed), "-o", str(path)]
    result = CliRunner().invoke(cli, arguments)
    assert "Left out 1 listed word that the vocabulary lacks, such as 'nowhere'" in result.stderr
    assert path.read_bytes() == figure_bytes(plots.map(ee.load(model), ["w7", "w2", "w5"]), "svg")
    assert "'typo' is not among" in CliRunner().invoke(cli, [*arguments, "typo"]).stderr


def test_a_word_in_place_of_a_kind_names_the_kinds():
    result = CliRunner().invoke(cli, ["plot", "cat", "-o", "x.png"])
    assert result.exit_code == 2
    assert "'cat' is not a kind of figure: start with plane, toy, flow," in result.stderr


def test_a_bad_name_fails_before_the_model_is_opened(tmp_path):
    result = CliRunner().invoke(cli, ["plot", "survival", "-m", "missing.txt", "-o", str(tmp_path / "a.gif")])
    assert result.exit_code == 2
    assert result.stderr == "Error: 'a.gif' names no figure format: end it in .png, .svg or .pdf.\n"
