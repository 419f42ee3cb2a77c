import io

import click
from click.core import ParameterSource

from embexplore._support.atomic import atomic_file, writable_path
from embexplore._support.text import listing
from embexplore.cli.figures import check_figure, write_figure
from embexplore.cli.options.models import Models
from embexplore.cli.options.parsing import (
    Command,
    format_option,
    path_option,
)
from embexplore.cli.options.sampling import Sampling
from embexplore.cli.options.studying import Studying, study_options
from embexplore.cli.output import emit, note_beside_csv
from embexplore.display.shell import command_line, flags
from embexplore.feedback import notice
from embexplore.survival.extras import MEASURES
from embexplore.survival.verdict import fitted_paragraphs

_OUTPUT_OPTIONS = ("details", "plot", "html", "per_word", "output_format")
_LIST_OPTIONS = ("dims", "bytes")


@click.command("study", cls=Command)
@study_options
@click.option(
    "--measure", type=click.Choice([*MEASURES, "all"]), multiple=True, help="Add a measure. May repeat."
)
@click.option("--details", is_flag=True, help="Also print the full prose, pair correlation and the controls.")
@click.option("--controls", is_flag=True, help="Find why one metric wins at every width of svd, not at one.")
@path_option("--plot", help="Also draw the survival curves, as .png, .svg or .pdf.")
@path_option("--html", help="Also write a self-contained report.")
@path_option("--per-word", help="Also write each query word's figures, as CSV.")
@format_option
def command(
    studying: Studying,
    sampling: Sampling,
    models: Models,
    measure: tuple[str, ...],
    details: bool,
    controls: bool,
    plot: str | None,
    html: str | None,
    per_word: str | None,
    output_format: str,
) -> None:
    """Do angles survive reduction better than distances?

    Measures how many of their nearest neighbours words keep, and how well pairs keep their order, under cosine and
    under Euclidean distance. Says which wins where and why, and which method keeps the most.

    \b
    Examples:
      embexplore study
      embexplore study --method svd --method whiten --method ppa --dims 50 --details
      embexplore study -m glove.txt --method svd --dims 25,50,100 --html report.html
      embexplore study --dtype int8 --dtype binary
      embexplore study -m glove.txt --against umap.csv --measure trustworthiness
    """
    check_figure(plot)
    for path, role in ((html, "the report"), (per_word, "the per-word table")):
        if path is not None:
            writable_path(path, force=True, role=role)
    result = studying.run(models, sampling, measure, controls=controls)
    note_beside_csv(fitted_paragraphs(result))
    emit(result.details() if details else result, output_format)
    if plot is not None:
        write_figure(result.plot(), plot)
    if html is not None:
        from embexplore.report import write_report

        write_report(result, html, command=_command_line())
    if per_word is not None:
        from embexplore.display.spreadsheet import write_csv

        with atomic_file(per_word, force=True) as stream:
            text = io.TextIOWrapper(stream, "utf-8", newline="")
            write_csv(result.word_rows(), text)
            text.detach()
    if written := list(filter(None, [html, per_word])):
        notice(f"Wrote {listing(written)}.")


def _command_line() -> str:
    """The options that decide the numbers, including a model that came from the environment."""
    context = click.get_current_context()
    given = {}
    for name in (str(option.name) for option in context.command.params):
        if name not in _OUTPUT_OPTIONS and context.get_parameter_source(name) is not ParameterSource.DEFAULT:
            value = context.params[name]
            given[name] = ",".join(map(str, value)) if name in _LIST_OPTIONS else value
    return command_line(["study", *flags(**given)])
