"""A study as one HTML page that needs no other file, no script and no network."""

from base64 import b64encode
from collections.abc import Callable
from importlib.metadata import distributions
from importlib.resources import files
from os import PathLike
from typing import NamedTuple

from jinja2 import Environment, StrictUndefined
from matplotlib.figure import Figure

from embexplore._support.atomic import atomic_file
from embexplore._support.text import visible
from embexplore.plots import style
from embexplore.plots.causes_figure import causes_figure, explained_leads
from embexplore.plots.rnx_figure import rnx_figure
from embexplore.plots.saving import figure_bytes
from embexplore.plots.survival_figure import study_figure
from embexplore.report.tables import blocks_html
from embexplore.survival.prose import detail_paragraphs
from embexplore.survival.results import Study
from embexplore.survival.statistics import DESTROYED_BELOW, SMALLEST_WIN
from embexplore.survival.verdict import verdict_paragraphs


class _Picture(NamedTuple):
    """A figure, drawn once for a wide screen or paper and once for a phone. Each is a data address."""

    description: str
    wide: str
    narrow: str


def write_report(study: Study, path: str | PathLike[str], *, command: str) -> None:
    """`command` is shown as the way to get these numbers again. A file of that name is replaced, but no model."""
    page = report_html(study, command=command)
    with atomic_file(path, force=True, inputs=study.files) as file:
        file.write(page.encode())


def report_html(study: Study, *, command: str) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["visible"] = visible
    template = environment.from_string(files(__name__).joinpath("page.html").read_text(encoding="utf-8"))
    return template.render(
        study=study,
        verdict=verdict_paragraphs(study),
        summary=blocks_html(study.summary()),
        figures=_figures(study),
        details=detail_paragraphs(study),
        tables=blocks_html(study.tables()),
        command=command,
        version=next((found.version for found in distributions(name="embexplore")), ""),
        style=style,
        smallest_win=SMALLEST_WIN,
        destroyed_below=DESTROYED_BELOW,
    )


def _figures(study: Study) -> list[_Picture]:
    kinds: dict[str, Callable[..., Figure]] = {
        "Neighbours kept and pair correlation for each method, by cosine and by Euclidean distance": study_figure
    }
    if explained_leads(study):
        kinds["Cosine's lead, split into uneven shortening, narrowed angles and a remainder"] = causes_figure
    if "rnx" in study.measures:
        kinds["R_NX: neighbours kept above chance, for each length of list"] = rnx_figure
    return [
        _Picture(description, _address(draw(study)), _address(draw(study, narrow=True)))
        for description, draw in kinds.items()
    ]


def _address(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{b64encode(figure_bytes(figure, 'svg')).decode()}"
