"""Benchmarks: the three that gensim ships, and users' own files of word pairs or analogies."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from embexplore._support.optional import require_gensim
from embexplore._support.paths import user_path
from embexplore.errors import OptionError
from embexplore.loading.tables.judgements import read_questions, read_ratings

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None

_STANDARD = ("WordSim-353", "SimLex-999", "Google analogies")


@dataclass(frozen=True)
class WordPairs:
    name: str
    items: list[tuple[str, ...]]
    ratings: list[float]
    rating_column: str  # its heading, or else its number


@dataclass(frozen=True)
class Analogies:
    name: str
    items: list[tuple[str, ...]]  # a is to b as c is to d
    sections: list[str]  # Empty for an item that is in none.


Benchmark: TypeAlias = WordPairs | Analogies


def read_benchmarks(
    pairs: Paths = None, analogies: Paths = None, *, rating_column: str | None = None
) -> list[Benchmark]:
    """The given files or, if there are none, the three standard English benchmarks."""
    pair_files, analogy_files = _each(pairs, "pairs"), _each(analogies, "analogies")
    if rating_column is not None and not pair_files:
        raise OptionError(
            "needs a file of pairs to choose from. Give one, or leave it out.", option="rating_column"
        )
    uses = Counter(path.name for path in pair_files + analogy_files)
    names = {path: path.name if uses[path.name] == 1 else str(path) for path in pair_files + analogy_files}
    if not names:
        gensim = require_gensim("Reading the standard benchmarks", instead="give --pairs or --analogies")
        folder = gensim / "test" / "test_data"
        pair_files = [folder / "wordsim353.tsv", folder / "simlex999.txt"]
        analogy_files = [folder / "questions-words.txt"]
        names = dict(zip(pair_files + analogy_files, _STANDARD, strict=True))
    wanted = None if rating_column is None else str(rating_column)
    return [
        *(WordPairs(names[path], *read_ratings(path, wanted)) for path in pair_files),
        *(Analogies(names[path], *read_questions(path)) for path in analogy_files),
    ]


def _each(paths: Paths, option: str) -> list[Path]:
    if paths is None:
        return []
    # A DataFrame is iterable too, and would give its columns' names.
    several = (
        list(paths)
        if isinstance(paths, Sequence | Set | Iterator) and not isinstance(paths, str)
        else [paths]
    )
    files = [path for path in several if isinstance(path, str | os.PathLike)]
    if len(files) < len(several):
        raise OptionError(
            f"takes a file's name, or a list of names, not the items themselves in a {type(paths).__name__}. "
            "Save them as CSV, and give that file's name.",
            option=option,
        )
    return list(dict.fromkeys(user_path(path, option) for path in files))
