"""The options that choose the query words of a measurement."""

from dataclasses import dataclass

import click

from embexplore.cli.options.parsing import grouped, path_option, refuse_unused
from embexplore.cli.options.queries import list_column_option, word_list
from embexplore.survival.sampling import DEFAULT_SAMPLE, SampleSize


@dataclass(frozen=True)
class Sampling:
    sample: SampleSize
    query_file: str | None
    list_column: str | None

    def __post_init__(self) -> None:
        if self.query_file is not None:
            refuse_unused("sample", because="beside --query-file, whose words are all measured")
        else:
            refuse_unused("list_column", because="without --query-file")

    def words(self) -> list[str] | None:
        return word_list(self.query_file, self.list_column)


def _sample_size(_context: click.Context, _option: click.Parameter, text: str) -> int | str:
    return int(text) if text.isdecimal() else text


sampling_options = grouped(
    "sampling",
    Sampling,
    click.option(
        "--sample",
        default=str(DEFAULT_SAMPLE),
        callback=_sample_size,
        metavar="N|all",
        help=f"How many queries. Default: {DEFAULT_SAMPLE}.",
    ),
    path_option("--query-file", help="The query words, one a line, in place of a sample."),
    list_column_option,
)
