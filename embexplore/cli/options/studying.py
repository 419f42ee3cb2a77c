"""The options that say what a study measures."""

from collections.abc import Sequence
from dataclasses import dataclass

import click

from embexplore.cli.options.models import Models, two_model_options
from embexplore.cli.options.parsing import (
    NameIn,
    grouped,
    k_option,
    seed_option,
    together,
    whole_numbers,
    within_option,
)
from embexplore.cli.options.queries import query_vectors_option
from embexplore.cli.options.reducing import (
    fitted_metric_option,
    refuse_beside_against,
    refuse_unused_metric,
    rescale_option,
)
from embexplore.cli.options.sampling import Sampling, sampling_options
from embexplore.codecs import CODECS
from embexplore.reduction import METHODS, STUDIED_BY_DEFAULT
from embexplore.survival.results import Study
from embexplore.survival.study import study


@dataclass(frozen=True)
class Studying:
    method: tuple[str, ...]
    dims: tuple[int, ...] | None
    rescale: str | None
    metric: str | None
    dtype: tuple[str, ...]
    bytes: tuple[int, ...] | None
    k: int
    within: int | None
    seed: int
    query_vectors: str | None

    def run(
        self, models: Models, sampling: Sampling, measures: Sequence[str] = (), *, controls: bool = False
    ) -> Study:
        if models.against is not None:
            refuse_beside_against()
        refuse_unused_metric(list(self.method))
        queries = sampling.words()
        return study(
            models.load(),
            models.load_against(),
            dims=self.dims,
            method=self.method or None,
            rescale=self.rescale,
            metric=self.metric,
            dtype=self.dtype or None,
            bytes=self.bytes,
            k=self.k,
            within=self.within,
            sample=sampling.sample,
            queries=queries,
            query_vectors=self.query_vectors,
            measures=measures,
            controls=controls,
            seed=self.seed,
        )


_DEFAULT_METHODS = ", ".join(method.name for method in STUDIED_BY_DEFAULT)

study_options = together(
    grouped(
        "studying",
        Studying,
        click.option(
            "--method",
            type=NameIn(METHODS),
            multiple=True,
            help=f"May repeat. Default: {_DEFAULT_METHODS} and the controls.",
        ),
        click.option(
            "--dims",
            metavar="N,N,…",
            callback=whole_numbers,
            help="The widths. Default: a ladder from 2 to full width.",
        ),
        rescale_option,
        fitted_metric_option,
        click.option(
            "--dtype",
            type=NameIn(CODECS),
            multiple=True,
            help="Round the vectors as such a file would; alone, with no reduction. May repeat.",
        ),
        click.option(
            "--bytes",
            metavar="N,N,…",
            callback=whole_numbers,
            help="Bytes a word, for a dtype that comes in any size.",
        ),
        k_option,
        within_option,
        query_vectors_option,
        seed_option,
    ),
    sampling_options,
    two_model_options,
)
