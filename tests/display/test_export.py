import shutil
import string
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import embexplore as ee
from embexplore.cli import cli
from embexplore.display import latex, markdown
from embexplore.display.blocks import Alternatives, Paragraph, Span, Table, heading

MARKDOWN = r"\| a|b [1] *a* __a__ `a` $x$ <b> &amp; ~~a~~ ![a](b) 1. 2) === http://a.example www.a.example"
LATEX = r"\input{x} \\ -- --- ,, << ?` '' ^^41 maçã a−b±c→d"
WORDS = [*string.punctuation, *MARKDOWN.split(), *LATEX.split(), "# a", "- a", " a", "a "]


def read_back(text):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    return ElementTree.fromstring(f"<div>{html}</div>")


def text_of(node):
    return "".join(node.itertext()).replace("\xa0", " ")


def assert_stays_text(word):
    table = Table([word, "n"], [[Span(word, "strong")], [word, "1"]], "lr")
    page = read_back(markdown.render([heading(word), Paragraph(word), Paragraph(word, joined=True), table]))
    tags = " ".join(node.tag for node in page.iterfind(".//*") if node.tag != "strong")
    assert tags == "p p br table thead tr th th tbody tr td td tr td td"
    assert [text_of(node) for node in page.iter("p")] == [word, f"{word}\n{word}"]
    assert [[text_of(cell) for cell in row] for row in page.iter("tr")] == [
        [word, "n"],
        [word, ""],
        [word, "1"],
    ]


def test_markup_in_a_word_stays_text_in_markdown():
    for word in WORDS:
        assert_stays_text(word)


@given(st.text(string.punctuation + " a1", min_size=1, max_size=6))
def test_any_word_stays_text_in_markdown(word):
    assert_stays_text(word)


def test_bold_ends_before_the_space_after_it():
    page = read_back(markdown.render([Paragraph([Span("+ ", "strong"), "word"])]))
    assert (page.find(".//strong").text, text_of(page).strip()) == ("+", "+ word")


GROUPED = Table(["", "a", "b"], [["part"], ["x-1", "-0.5", "1"]], "lrr", [[("", 1), ("Before", 2)]])


def test_markdown_joins_headings_to_the_headers_under_them():
    assert markdown.render([GROUPED]).splitlines() == [
        "|     | Before: a | Before: b |",
        "| --- | --------: | --------: |",
        "| part |           |           |",
        "| x-1 |      -0.5 |         1 |",
    ]


def test_latex_has_ruled_headings_and_true_minus_signs():
    assert latex.render([GROUPED]).splitlines()[4:] == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"\multicolumn{1}{c}{} & \multicolumn{2}{c}{Before} \\",
        r"\cmidrule(lr){2-3}",
        r" & a & b \\",
        r"\midrule",
        r"\multicolumn{3}{l}{part} \\",
        r"x-1 & $-$0.5 & 1 \\",
        r"\bottomrule",
        r"\end{tabular}}",
    ]


def test_latex_escapes_commands_and_says_when_it_needs_a_unicode_engine():
    plain = latex.render([Paragraph("\\x{y} 5% it's 'a'\n")])
    assert r"\textbackslash{}x\{y\} 5\% it's \textquotesingle{}a\textquotesingle{}\textbackslash{}n" in plain
    assert "LuaLaTeX" not in latex.render([Paragraph("maçã − 1")])
    assert "LuaLaTeX" in latex.render([Paragraph("кот")])


def test_a_page_takes_the_widest_layout_that_fits_it():
    wide, narrow = (Table(["a" * width], [], "l") for width in (200, 20))
    assert "a" * 21 not in latex.render([Alternatives([[wide], [narrow]])])
    assert "a" * 200 in markdown.render([Alternatives([[wide], [narrow]])])


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs TeX and poppler"
)
def test_latex_compiles_and_prints_each_word_as_it_is(tmp_path):
    tables = [Table([], [[word, "end"] for word in WORDS[start::2]], "ll") for start in (0, 1)]
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs,graphicx}"
    body = latex.render([*tables, GROUPED])
    (tmp_path / "a.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}", "utf-8")
    for command in (
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "a.tex"],
        ["pdftotext", "-layout", "a.pdf"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    lines = ["".join(line.split()) for line in (tmp_path / "a.txt").read_text("utf-8").splitlines()]
    assert [word for word in WORDS if word.replace(" ", "") + "end" not in lines] == []


@pytest.mark.parametrize("name", ["latex", "markdown"])
def test_a_command_prints_what_its_result_gives(tmp_path, name):
    words, matrix = [f"w_{row}" for row in range(50)], np.random.default_rng(0).normal(size=(50, 6))
    np.savez(tmp_path / "m.npz", words=words, vectors=matrix)
    arguments = ["pair", "w_1", "w_2", "-m", str(tmp_path / "m.npz"), "--format", name]
    printed = CliRunner().invoke(cli, arguments, catch_exceptions=False).stdout
    assert printed == getattr(ee.pair(ee.load(tmp_path / "m.npz"), "w_1", "w_2"), f"to_{name}")()
    assert r"w\_1" in printed
