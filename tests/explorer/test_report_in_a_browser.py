"""The report on a phone and on paper. It is here because the browser's fixture is."""

from contextlib import closing
from io import BytesIO

import pytest

import embexplore as ee
from embexplore.plots.style import SMALL
from embexplore.report import write_report

SHOWN_CELLS = "cells => cells.filter(cell => cell.offsetWidth).map(cell => cell.textContent)"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    methods = ["svd", "pca", "random", "truncate", "whiten", "ppa"]
    study = ee.study(
        ee.load(limit=1000), method=methods, dims=[25, 50], sample=200, measures="all", controls=True
    )
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(study, path, command="embexplore study")
    return path


@pytest.fixture
def page(browser, report):
    with closing(browser.new_page(viewport={"width": 1200, "height": 800})) as page:
        page.goto(report.as_uri())
        yield page


@pytest.mark.parametrize("width", [360, 390, 700, 1200])
def test_every_number_is_on_the_screen_without_scrolling_sideways(page, width):
    numbers = set(page.eval_on_selector_all("td", SHOWN_CELLS))
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == width
    edges = page.eval_on_selector_all("table", "all => all.map(one => one.getBoundingClientRect().right)")
    assert max(edges) <= width
    assert set(page.eval_on_selector_all("td", SHOWN_CELLS)) == numbers


def test_the_smallest_type_in_a_figure_is_readable_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    zooms = page.eval_on_selector_all("img", "all => all.map(image => image.width / image.naturalWidth)")
    pixels_a_point = 96 / 72
    assert len(zooms) == 3
    assert SMALL * pixels_a_point * min(zooms) >= 11.5


def test_no_printed_page_ends_in_a_heading(page):
    pypdf = pytest.importorskip("pypdf")
    titles = page.eval_on_selector_all("h2, dt, [role=heading]", SHOWN_CELLS)
    table_headings = page.eval_on_selector_all("tr:has(th)", "rows => rows.map(row => row.textContent)")
    headings = {"".join(text.split()) for text in (*titles, *table_headings)}
    page.add_style_tag(content="figure { display: none }")  # They are slow to print, and have no headings.
    # Paper of many heights, so that each kind of heading comes to the foot of some page.
    for height in range(90, 150, 10):
        for sheet in pypdf.PdfReader(BytesIO(page.pdf(width="210mm", height=f"{height}mm"))).pages:
            last_line = sheet.extract_text().splitlines()[-1]
            assert "".join(last_line.split()) not in headings
