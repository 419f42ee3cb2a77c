"""The options that say which models to load, and how."""

from dataclasses import dataclass

import click

from embexplore.cli.options.parsing import grouped, path_option, refuse_unused
from embexplore.space import Space, load

_OF_THE_SECOND = ("against_labels", "against_encoding", "against_word_column", "against_vector_column")


@dataclass(frozen=True, eq=False, repr=False)  # Each method that it writes delays every command.
class Models:
    model: str | None = None
    labels: str | None = None
    limit: int | None = None
    encoding: str | None = None
    word_column: str | None = None
    vector_column: str | None = None
    center: bool = False
    normalize: bool = False
    against: str | None = None
    against_labels: str | None = None
    against_encoding: str | None = None
    against_word_column: str | None = None
    against_vector_column: str | None = None

    def __post_init__(self) -> None:
        if self.against is None:
            refuse_unused(*_OF_THE_SECOND, because="without a second model: give one with --against")

    def load(self) -> Space:
        return load(
            self.model,
            labels=self.labels,
            limit=self.limit,
            encoding=self.encoding,
            word_column=self.word_column,
            vector_column=self.vector_column,
            center=self.center,
            normalize=self.normalize,
        )

    def load_against(self) -> Space | None:
        if self.against is None:
            return None
        return load(
            self.against,
            labels=self.against_labels,
            encoding=self.against_encoding,
            word_column=self.against_word_column,
            vector_column=self.against_vector_column,
            center=self.center,
            normalize=self.normalize,
        )


_FIRST = (
    path_option(
        "-m",
        "--model",
        metavar="SOURCE",
        envvar="EMBEXPLORE_MODEL",
        help="A vector file, folder or model name. Default: $EMBEXPLORE_MODEL, or the bundled sample.",
    ),
    path_option("--labels", help="The words, for a matrix that has none."),
    click.option("--limit", type=int, metavar="N", help="Load only the first N words."),
    click.option("--encoding", metavar="NAME", help="The model's text encoding, if not UTF-8."),
    click.option(
        "--word-column",
        metavar="NAME|N",
        help="In a table, the column of words. 'line' keeps whole lines of labels.",
    ),
    click.option(
        "--vector-column", metavar="NAME|N", help="In a table, the column of vectors, or FIRST:LAST."
    ),
    click.option("--center", is_flag=True, help="Subtract the mean vector on loading."),
    click.option("--normalize", is_flag=True, help="Scale each vector to length 1 on loading."),
)
_SECOND = (
    path_option("--against", metavar="SOURCE", help="A second model, in the reduction's place."),
    path_option("--against-labels", help="The second model's words, if it has none."),
    click.option("--against-encoding", metavar="NAME", help="The second model's encoding, if not UTF-8."),
    click.option("--against-word-column", metavar="NAME|N", help="The second model's column of words."),
    click.option("--against-vector-column", metavar="NAME|N", help="The second model's column of vectors."),
)

one_model_options = grouped("models", Models, *_FIRST)
two_model_options = grouped("models", Models, *_SECOND, *_FIRST)
