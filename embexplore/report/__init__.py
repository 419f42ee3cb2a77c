"""A study as one HTML page that needs no other file, no script and no network."""

from base64 import b64encode
from importlib.metadata import distributions
from importlib.resources import files
from os import PathLike

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from embexplore._support.atomic import atomic_file
from embexplore._support.text import visible
from embexplore.display import markup
from embexplore.plots import style
from embexplore.plots.saving import figure_bytes
from embexplore.plots.survival_figure import rnx_figure, study_figure
from embexplore.survival.results import Study
from embexplore.survival.statistics import DESTROYED_BELOW, SMALLEST_WIN
from embexplore.survival.verdict import verdict_paragraphs


def write_report(study: Study, path: str | PathLike[str], *, command: str) -> None:
    """`command` is shown as the way to get these numbers again. A file of that name is replaced, but no model."""
    page = report_html(study, command=command)
    with atomic_file(path, force=True, inputs=study.files) as file:
        file.write(page.encode())


def report_html(study: Study, *, command: str) -> str:
    figures = [
        ("Neighbours kept and pair correlation, under cosine and Euclidean distance", study_figure(study))
    ]
    if "rnx" in study.measures:
        figures.append(("R_NX: neighbours kept above chance, for each length of list", rnx_figure(study)))
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["visible"] = visible
    template = environment.from_string(files(__name__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.render(
        study=study,
        verdict=verdict_paragraphs(study),
        figures=[(text, b64encode(figure_bytes(figure, "svg")).decode()) for text, figure in figures],
        tables=Markup(markup.render(study.tables())),  # The renderer escapes every word.
        command=command,
        version=next((found.version for found in distributions(name="embexplore")), ""),
        style=style,
        smallest_win=SMALLEST_WIN,
        destroyed_below=DESTROYED_BELOW,
    )
