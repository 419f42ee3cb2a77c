import pytest

from embexplore._support.text import columns_taken
from embexplore.display.blocks import Alternatives, Span, Table
from embexplore.display.terminal import render

SENTENCE = "The quick brown fox jumps over the lazy dog, " * 4 + "part 17"


def table(label):
    return Table(["word", "cosine"], [[[label, Span(" *", "faint")], "0.912"], ["cat", "0.500"]], "lr")


@pytest.mark.parametrize("label", [SENTENCE, "漢字" * 80 + "17", "e\u0301" * 200 + "17", "\n" * 200 + "17"])
@pytest.mark.parametrize("width", [40, 80])
def test_a_long_label_is_cut_just_enough_and_keeps_its_end_and_marks(label, width):
    lines = render([table(label)], width=width).split("\n")
    assert width - 2 <= max(map(columns_taken, lines)) <= width
    assert "…" in lines[2]
    assert lines[2].split()[-2:] == ["*", "0.912"]
    assert lines[2].split()[-3].endswith("17")


def test_a_label_that_fits_is_whole():
    assert SENTENCE in render([table(SENTENCE)], width=300)
    assert "antidisestablishmentarian" in render([table("antidisestablishmentarian")], width=10)


def test_a_layout_that_fits_whole_goes_before_a_cut_one():
    assert "…" not in render([Alternatives([[table(SENTENCE)], [table("fox")]])], width=80)


def test_a_list_of_facts_is_never_cut():
    assert SENTENCE in render([Table([], [["note", SENTENCE]], "ll")], width=80)
