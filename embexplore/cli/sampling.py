"""The options that choose query words."""

import click

from embexplore.cli.options import path_option, together
from embexplore.survival.sampling import DEFAULT_SAMPLE


def _sample_size(_context: click.Context, _option: click.Parameter, text: str) -> int | str:
    return int(text) if text.isdecimal() else text


sample_options = together(
    click.option(
        "--sample",
        default=str(DEFAULT_SAMPLE),
        callback=_sample_size,
        metavar="N|all",
        help=f"How many query words. Default: {DEFAULT_SAMPLE}.",
    ),
    path_option("--query-file", help="The query words, one a line, in place of a sample."),
)
