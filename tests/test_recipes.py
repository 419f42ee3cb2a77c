"""The recipes run, and find what they should.

Their code is fenced as ``py``, which test_docs.py leaves alone, because it needs packages that may be absent.
The recipe for sentences downloads a model, so it is not run.
"""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import embexplore as ee
from embexplore.cli import cli

RECIPES = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text("utf-8")

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def follow(heading):
    """Run the code and commands from this heading to the next. Gives the variables that the code set."""
    section = RECIPES.split(f"\n## {heading}\n")[1].split("\n##")[0]
    variables = {}
    for language, code in re.findall(r"^```(py|sh)\n(.*?)^```", section, re.DOTALL | re.MULTILINE):
        if language == "py":
            exec(code, variables)
            continue
        for line in code.splitlines():
            result = CliRunner().invoke(cli, shlex.split(line)[1:], catch_exceptions=False)
            assert result.exit_code == 0, f"{line}: {result.stderr}"
    return variables


def test_trained_vectors_open_as_gensim_has_them():
    pytest.importorskip("gensim")
    trained = follow("Train word vectors")["model"].wv
    space = ee.load("news2.kv")
    assert list(space.words) == trained.index_to_key
    np.testing.assert_array_equal(space.vectors, trained.vectors)


def test_an_index_of_reduced_vectors_finds_most_of_the_true_neighbours():
    found = follow("Index reduced vectors")["found"]
    exact = {word for word, _ in ee.load().near("mouse", 9)}
    assert found[:2] == ["mouse", "mice"]
    assert len(exact.intersection(found)) >= 7


def test_an_index_of_sign_bits_finds_the_words_with_the_fewest_differing_signs():
    found = follow("Index sign bits")["found"]
    space = ee.load()
    differing = ((space.vectors > 0) != (space["mouse"] > 0)).sum(axis=1)
    assert [differing[space.words.index(word)] for word in found] == sorted(differing)[:10]
