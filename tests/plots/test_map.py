"""`plot map` of one word, and of very many."""

import numpy as np
import pytest
from click.testing import CliRunner
from plot_checks import all_text, assert_legible, drawn, random_space, words_on
from scipy.spatial.distance import cdist

import embexplore as ee
from embexplore import plots
from embexplore.cli import cli
from embexplore.plots.map_figure import chosen_words_figure
from embexplore.plots.saving import figure_bytes
from embexplore.spaces.picking import skipped_words

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("map") / "model.npz"
    random_space(400).save(path)
    return str(path)


def run(model, path, line):
    return CliRunner().invoke(cli, ["plot", "map", "-m", model, "-o", str(path), *line.split()])


def test_one_word_gives_its_neighborhood_before_and_after():
    space = random_space()
    figure = plots.map(space, "w0")
    assert_legible(figure)
    nearest = {f"w{row}" for row in np.argsort(cdist(space.vectors[:1], space.vectors, "cosine")[0])[:31]}
    before, after = figure.axes
    assert nearest <= set(words_on(before)) <= set(words_on(after))
    for axes in figure.axes:
        assert len(drawn(axes, "both")) + len(drawn(axes, "cosine")) == 10
    assert "After: svd, 6 dimensions" in all_text(figure)


@pytest.mark.parametrize(
    ("line", "twin"),
    [
        ("w0", lambda space: plots.map(space, ["w0"])),
        ("w0 --dims 4 -k 5", lambda space: plots.map(space, "w0", reduced=space.reduce(4), k=5)),
    ],
)
def test_the_command_draws_what_python_does(tmp_path, model, line, twin):
    assert run(model, tmp_path / "map.svg", line).exit_code == 0
    assert (tmp_path / "map.svg").read_bytes() == figure_bytes(twin(ee.load(model)), "svg")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("w0 w1 -k 3", "no effect on a map of several words"),
        ("w0 w1 --against other.txt", "no effect on a map of several words"),
        ("w0 --layout tsne", "always pca"),
    ],
)
def test_options_of_the_other_map_are_refused(tmp_path, model, line, message):
    result = run(model, tmp_path / "map.svg", line)
    assert result.exit_code != 0
    assert message in result.stderr


def test_python_refuses_a_second_space_for_several_words():
    space = random_space()
    with pytest.raises(ee.OptionError, match="neighbourhood of one word"):
        plots.map(space, ["w0", "w1"], reduced=space.reduce(4))


def test_the_names_of_a_crowd_cover_it():
    space = random_space(1500)
    # The first words lie on one side, so naming the first would leave the other side bare.
    words = [space.words[row] for row in np.argsort(space.vectors.sum(axis=1))]
    figure = plots.map(space, words, arrows=[("w1", "w2")])
    assert_legible(figure)
    (axes,) = figure.axes
    dots, named = drawn(axes, "words"), drawn(axes, "named")
    assert len(dots) == 1500
    assert len(words_on(axes)) == len(named) == 120
    assert cdist(dots, named).min(axis=1).max() < 0.1 * np.ptp(dots, axis=0).max()
    assert {"w1", "w2"} <= set(words_on(axes))


def test_typed_words_are_named_in_a_crowd(tmp_path, model):
    (tmp_path / "words.txt").write_text("\n".join(f"w{row}" for row in range(400)))
    typed = [f"w{row}" for row in range(380, 400)]
    run(model, tmp_path / "map.svg", f"{' '.join(typed)} --query-file {tmp_path / 'words.txt'}")
    space = ee.load(model)
    figure = chosen_words_figure(space, typed + space.words, [], layout="pca", seed=0, always_named=20)
    assert (tmp_path / "map.svg").read_bytes() == figure_bytes(figure, "svg")
    assert set(typed) <= set(words_on(figure.axes[0]))


def test_names_that_we_choose_skip_the_samples_obscenities():
    sample = ee.load()
    skipped = sorted(skipped_words(sample))
    names = words_on(plots.map(sample, skipped + sample.words[500:1000]).axes[0])
    assert len(names) > 40
    assert not set(names) & set(skipped)
