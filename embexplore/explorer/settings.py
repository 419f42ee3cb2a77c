"""What the page's controls set, and how it is written in an address."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from embexplore._support.checks import check_dims, check_seed, one_of, whole_number
from embexplore._support.text import quote
from embexplore.codecs import codec_named
from embexplore.codecs.codec import Codec
from embexplore.errors import OptionError
from embexplore.reduction import METHODS
from embexplore.reduction.method import Method
from embexplore.reduction.rescaling import RESCALINGS
from embexplore.vectors.metrics import RIVALS

MOST_NEIGHBORS = 100
LONGEST_QUERY = 2_000
NONE = "none"  # As a method or a rescaling.
BOTH = "both"  # As the metric that a method is fitted for.
AUTO = "auto"  # As the bytes a word: the codec's own choice for the width.

Parameters = dict[str, str]


@dataclass(frozen=True)
class Compression:
    """How the second space is made from the first: a reduction, and then rounding."""

    original_dims: int
    dims: int
    method: Method | None  # None leaves out the reduction, and so `dims`, `rescale` and `metric` do nothing.
    rescale: str | None
    metric: str | None  # For a method that fits neighbours. None is both.
    codec: type[Codec]
    asked_bytes: int | None  # None leaves the size to the codec.

    def __post_init__(self) -> None:
        check_dims(self.dims, self.original_dims)
        self.codec.checked_size(self.stored_dims, self.asked_bytes)

    @property
    def bytes_per_word(self) -> int:
        return self.asked_bytes or self.codec.default_size(self.stored_dims)

    @property
    def rounds(self) -> bool:
        """After a reduction, a lossless codec is left out, as it is on the command line."""
        return self.method is None or not self.codec.is_lossless

    @property
    def stored_dims(self) -> int:
        return self.original_dims if self.method is None else self.dims

    def parameters(self) -> Parameters:
        return {
            "dims": str(self.dims),
            "method": self.method.name if self.method else NONE,
            "rescale": self.rescale or NONE,
            "metric": self.metric or BOTH,
            "dtype": self.codec.name,
            "bytes": AUTO if self.asked_bytes is None else str(self.asked_bytes),
        }

    @staticmethod
    def parse(given: Mapping[str, str], width: int) -> "Compression":
        method = one_of("method", given["method"], [*METHODS, NONE])
        rescale = one_of("rescale", given["rescale"], [NONE, *RESCALINGS])
        metric = one_of("metric", given["metric"], [BOTH, *(rival.name for rival in RIVALS)])
        codec = codec_named(given["dtype"])
        # A size that the server was started with must not spoil a request for a codec that has only one.
        is_sized = has_several_sizes(codec, width) and given["bytes"] != AUTO
        return Compression(
            original_dims=width,
            dims=check_dims(_number(given["dims"]), width),
            method=None if method == NONE else METHODS[method],
            rescale=None if rescale == NONE else rescale,
            metric=None if metric == BOTH else metric,
            codec=codec,
            asked_bytes=whole_number("bytes", _number(given["bytes"]), 1) if is_sized else None,
        )


@dataclass(frozen=True)
class Settings:
    query: str
    k: int
    seed: int
    compression: Compression | None = None  # None where a second model takes its place.

    def parameters(self) -> Parameters:
        """The settings that a request may change."""
        own = {"query": self.query, "k": str(self.k), "seed": str(self.seed)}
        return own | self.compression.parameters() if self.compression else own

    def checked(self) -> "Settings":
        return self._parsed(self.parameters())

    def changed_by(self, changes: Mapping[str, str], shown: Collection[str] | None = None) -> "Settings":
        """`shown` names the settings whose controls the user can reach: by default, those that have an effect.

        A bad value behind any other control could not be mended, so the others then stay as they are here.
        """
        given = self.parameters()
        for name, text in changes.items():
            given[one_of("A parameter", name, given)] = text
        try:
            return self._parsed(given)
        except OptionError:
            names = _in_use(given) if shown is None else shown
            return self._parsed(self.parameters() | {name: given[name] for name in names})

    def _parsed(self, given: Parameters) -> "Settings":
        for name, text in given.items():
            check_text(name, text)
        k = whole_number("k", _number(given["k"]), 1, MOST_NEIGHBORS, why="the command line takes more")
        query, seed = given["query"], check_seed(_number(given["seed"]))
        if self.compression is None:
            return Settings(query, k, seed)
        return Settings(query, k, seed, Compression.parse(given, self.compression.original_dims))


def _in_use(given: Parameters) -> list[str]:
    """The settings that have an effect on a comparison."""
    method = METHODS.get(given.get("method", NONE))
    is_unused = {
        "dims": method is None,
        "rescale": method is None,
        "seed": method is None or not method.uses_seed,
        "metric": method is None or not method.fits_neighbors,
    }
    return [name for name in given if not is_unused.get(name)]


def has_several_sizes(codec: type[Codec], dims: int) -> bool:
    return len(codec.sizes(dims)) > 1


def check_text(name: str, text: str) -> str:
    if len(text) > LONGEST_QUERY:
        raise OptionError(f"The {name} {quote(text)} is too long: give at most {LONGEST_QUERY:,} characters.")
    return text


def _number(text: str) -> int | str:
    """Any other text is left for the check that follows, which names it."""
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else text
