import io
import sys

import pytest
from reference import space_of, wordlike_matrix

import embexplore as ee
from embexplore.cli import console
from embexplore.display import terminal
from embexplore.display.blocks import Span, Table
from embexplore.feedback import Meter, listening, notice, progress, separate_progress


class Recorder(Meter):
    def __init__(self):
        super().__init__()
        self.shown = []

    def show(self, label, fraction):
        self.shown.append((label, fraction))


def test_an_inner_step_fills_one_unit_of_the_outer():
    with listening(recorder := Recorder()), progress("outer", 2) as advance:
        advance(1)
        with progress("inner", 4) as advance_inner:
            advance_inner(2)
    assert recorder.shown[-1] == ("outer", 0.75)


def test_a_separate_step_is_shown_in_place_of_the_outer():
    with listening(recorder := Recorder()), progress("outer", 4) as advance:
        advance(3)
        with separate_progress("download", 2) as advance_download:
            advance_download(1)
        advance(0)
    assert recorder.shown[1:] == [("outer", 0.75), ("download", 0), ("download", 0.5), ("outer", 0.75)]


def test_a_study_moves_steadily_to_the_end_and_prints_nothing(capsys):
    space = space_of(wordlike_matrix())
    with listening(recorder := Recorder()):
        ee.study(space, dims=[2, 4])
    fractions = [fraction for label, fraction in recorder.shown if label == "Studying"]
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert capsys.readouterr() == ("", "")


def test_an_interruption_stops_the_work_and_leaves_the_space_usable():
    class Impatient(Meter):
        def show(self, label, fraction):
            if fraction:
                raise KeyboardInterrupt

    space = space_of(wordlike_matrix(count=50_000))
    with listening(Impatient()), pytest.raises(KeyboardInterrupt):
        ee.study(space)
    assert space.near("w0").words == space_of(space.vectors).near("w0").words


def test_a_terminal_gets_a_bar_that_vanishes_and_each_notice_once(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(console, "_QUIET_SECONDS", 0)
    with listening(console.Console()), progress("Reading", 4):
        notice("twice")
        notice("twice")
    bar, blank, last = (part for part in screen.getvalue().split("\r") if part)
    assert (bar.split(), blank, last) == (["Reading", "░" * 20, "0%"], " " * len(bar), "Note: twice\n")


def test_wide_and_combining_characters_keep_columns_straight():
    table = Table([], [["日本", "1"], ["e\u0301", "2"], [Span("abcde", "cosine"), "3"]], "lr")
    assert terminal.render([table]).splitlines() == ["日本   1", "e\u0301      2", "abcde  3"]
    assert "\x1b[94mabcde\x1b[0m  3" in terminal.render([table], colour=True)
