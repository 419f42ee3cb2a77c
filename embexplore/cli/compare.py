from typing import Any

import click

from embexplore.analysis.compare import compare
from embexplore.cli import options as shared
from embexplore.cli.output import emit
from embexplore.feedback import notice


@click.command("compare")
@click.argument("query", nargs=-1)
@shared.point_options
@shared.k_option
@shared.path_option("--plot", help="Also draw the plane figure, as .png, .svg or .pdf.")
@shared.reduction_options(by_default=True)
@shared.against_options
@shared.model_options
@shared.format_option
def command(query: tuple[str, ...], k: int, plot: str | None, output_format: str, **options: Any) -> None:
    """Cosine and Euclidean neighbours, before and after.

    Shows four lists side by side, marks the words that the metrics disagree on and those that the reduction lost
    or brought in, and says why.

    \b
    Examples:
      embexplore compare mouse --plot mouse.png
      embexplore compare "king - man + woman" --dims 20 --method pca
      embexplore compare bank -m glove.txt --against word2vec.bin
    """
    asked = shared.one_query(query, options)
    shared.check_outputs(options, figure=plot)
    space = shared.load_space(options)
    comparison = compare(space, shared.second_space(space, options), asked, k)
    if plot is not None:
        from embexplore.plots.saving import save_figure

        save_figure(comparison.plot(), plot)
        notice(f"Wrote {plot}.")
    emit(comparison, output_format)
