"""Prints the tables of docs/findings.md, and draws its figure.

    python -m benchmarks.findings claim --english38 FOLDER --english35 FOLDER --portuguese FOLDER

In the place of `claim`, name any part in PARTS. The folders are those of spaCy's en_core_web_lg 3.8.0 and 3.5.0,
and pt_core_news_md 3.8.0. A set whose folder is not given is left out.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np

import embexplore as ee
from benchmarks.markdown import print_table
from embexplore.queries.lookup import query_for
from embexplore.survival.results import Study
from embexplore.survival.statistics import Contest, Interval

DIMS = 50
METHODS = ["svd", "pca", "whiten", "ppa", "random", "truncate", "learned"]
# Of five settings that were tried on the bundled sample, this one kept most neighbours. The defaults kept fewest.
UMAP_SETTINGS = {"metric": "cosine", "n_neighbors": 10, "min_dist": 1.0, "random_state": 0}
_TITLES = {
    "sample": "Bundled sample",
    "english38": "English 3.8",
    "english35": "English 3.5",
    "portuguese": "Portuguese",
    "gpt2": "GPT-2",
    "bert": "BERT",
}
_SOURCES = {"sample": None, "gpt2": "hf:openai-community/gpt2", "bert": "hf:google-bert/bert-base-uncased"}
_FOLDERS = [name for name in _TITLES if name not in _SOURCES]
_LIMITS = {"english38": 30_000, "english35": 30_000}  # For the table of methods, since UMAP is slow.
# The share of tokens that crowd about the mean. Each was chosen by looking at the distances from it.
_CROWDED = {"gpt2": 0.005, "bert": 0.07}

Sets = dict[str, str | None]  # Each set's name, and where it is.


def both(contest: Contest, pattern: str = "{:.1f}", factor: float = 100) -> str:
    """Cosine / Euclidean, with the winner in bold."""
    cosine, euclidean = (pattern.format(factor * value) for value in (contest.cosine, contest.euclidean))
    if contest.winner == "angles":
        return f"**{cosine}** / {euclidean}"
    if contest.winner == "distances":
        return f"{cosine} / **{euclidean}**"
    return f"{cosine} / {euclidean}"


def points(interval: Interval) -> str:
    return f"{100 * interval.mean:+.1f} ± {100 * interval.margin:.1f}"


def print_widest_interval(studies: Iterable[Study]) -> None:
    widest = max(row.neighbors_kept.gap.margin for study in studies for row in study.results)
    print(f"Each difference's 95% interval is within ±{100 * widest:.1f} points.\n")


def claim(sets: Sets, _folder: Path) -> None:
    """From the default study of each set."""
    studies = {_TITLES[name]: ee.study(ee.load(source)) for name, source in sets.items()}
    kept, pairs, others = [], [], []
    for title, study in studies.items():
        print(study.details(), end="\n\n")
        rows = {(row.method, row.dims): row for row in study.results}
        methods, widths = ("svd", "pca", "random"), (DIMS, study.dims // 2)
        kept.append([title, *(both(rows[one, dims].neighbors_kept) for one in methods for dims in widths)])
        correlations = [both(rows[one, DIMS].pair_correlation, "{:.2f}", 1) for one in methods]
        pairs.append([title, *correlations, f"{study.lengths_alone:.2f}"])
        lost = 1 - rows["pca", study.dims].neighbors_kept.cosine
        others.append([title, f"{lost:.0%}", f"{study.agreement:.0%}"])
    print_table(["Vectors", "svd 50", "svd half", "pca 50", "pca half", "random 50", "random half"], kept)
    print_widest_interval(studies.values())
    print_table(["Vectors", "svd 50", "pca 50", "random 50", "Lengths alone"], pairs)
    print_table(["Vectors", "Lost to centring", "Agreement"], others)


def causes(sets: Sets, folder: Path) -> None:
    studies, rows = {}, []
    for name, source in sets.items():
        study = studies[_TITLES[name]] = ee.study(ee.load(source), method="svd", dims=DIMS, controls=True)
        (found,) = study.causes
        parts = [f"{points(part)} ({found.share(part):.0%})" for part in found.parts.values()]
        rows.append([_TITLES[name], points(found.lead), *parts])
    print_table(["Vectors", "Cosine's lead", "Uneven shortening", "Narrowed angles", "Remainder"], rows)
    ee.plots.save(ee.plots.causes(studies), folder / "causes.png")


def remainder(sets: Sets, _folder: Path) -> None:
    """Two checks on the token tables, that the remainder comes from neighbours which distance nearly ties."""
    rows = []
    for name in [name for name in sets if name in _CROWDED]:
        space = ee.load(sets[name])
        from_mean = np.linalg.norm(space.vectors - space.vectors.mean(axis=0), axis=1)
        outer = np.sort(np.argsort(from_mean)[int(_CROWDED[name] * len(space)) :])
        thinned = ee.Space([space.words[row] for row in outer], space.vectors[outer])
        tied, others = by_near_ties(space)
        cases = {
            "All tokens": (space, None),
            f"Without the {_CROWDED[name]:.1%} nearest to the mean": (thinned, None),
            f"Queries with near ties ({len(tied) / (len(tied) + len(others)):.0%})": (space, tied),
            "The other queries": (space, others),
        }
        for case, (searched, queries) in cases.items():
            widths = [DIMS, space.dims // 2]
            study = ee.study(searched, method="svd", dims=widths, controls=True, queries=queries)
            cells = [points(part) for found in study.causes for part in (found.lead, found.remainder)]
            rows.append([_TITLES[name], case, *cells])
    print_table(["Vectors", "Case", "Lead, 50", "Remainder, 50", "Lead, half", "Remainder, half"], rows)


def by_near_ties(space: ee.Space) -> tuple[list[str], list[str]]:
    """Random words whose 5th and 15th nearest are under half as far apart by distance as by cosine, and the rest."""
    drawn = np.random.default_rng(0).choice(len(space), 2000, replace=False).tolist()
    lengths = np.linalg.norm(space.vectors, axis=1)
    lists = [list(space.near_many(drawn, 15, metric=metric)) for metric in ("cosine", "euclidean")]
    tied, others = [], []
    for row, by_cosine, by_distance in zip(drawn, *lists, strict=True):
        cosines, squares = by_cosine.scores, np.square(by_distance.scores)
        # A change of cosine moves a squared distance by twice the product of the two lengths.
        gap_as_cosine = (squares[14] - squares[4]) / (2 * lengths[row] * lengths[by_distance.ids[9]])
        group = tied if gap_as_cosine < (cosines[4] - cosines[14]) / 2 else others
        group.append(query_for(space.vocabulary, space.words[row]))
    return tied, others


def umap_of(space: ee.Space, name: str, folder: Path) -> ee.Space:
    """Fitted once, and then read from `folder`."""
    path = folder / f"umap-{name}.npy"
    if not path.exists():
        import umap

        np.save(path, umap.UMAP(n_components=DIMS, **UMAP_SETTINGS).fit_transform(space.vectors.copy()))
    return ee.Space(space.words, np.load(path))


def methods(sets: Sets, folder: Path) -> None:
    columns, studies = [], []
    for name, source in sets.items():
        space = ee.load(source, limit=_LIMITS.get(name))
        named = {"UMAP": umap_of(space, name, folder)}
        study = ee.study(space, named, method=METHODS, dims=DIMS, measures="across")
        rows = {row.method: row for row in study.results}
        across = rows["UMAP"].extras["across"]["cosine_to_euclidean"]
        columns.append(
            [*(both(rows[one].neighbors_kept) for one in [*METHODS, "UMAP"]), f"{100 * across:.1f}"]
        )
        studies.append(study)
    names = [*METHODS, "UMAP", "UMAP, across metrics"]
    print_table(["Method", *map(_TITLES.get, sets)], [list(row) for row in zip(names, *columns, strict=True)])
    print_widest_interval(studies)


def people(sets: Sets, _folder: Path) -> None:
    """The benchmarks are English words."""
    for name in [name for name in sets if name in ("sample", "english38", "english35")]:
        scores = ee.evaluate(ee.load(sets[name]), method=["svd", "whiten", "ppa"], dims=DIMS)
        print(_TITLES[name], scores, sep="\n", end="\n\n")


def bits(sets: Sets, _folder: Path) -> None:
    studies = {
        _TITLES[name]: ee.study(ee.load(source), dtype=["int8", "binary", "packed"])
        for name, source in sets.items()
    }
    rows = [[title, *(both(row.neighbors_kept) for row in study.results)] for title, study in studies.items()]
    print_table(["Vectors", "int8", "binary", "packed, 1 bit", "packed, 2 bits", "packed, 4 bits"], rows)
    print_widest_interval(studies.values())


PARTS = {part.__name__: part for part in (claim, causes, remainder, methods, people, bits)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=PARTS)
    for name in _FOLDERS:
        parser.add_argument(f"--{name}", metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=_TITLES, default=list(_TITLES), help="Just these sets.")
    parser.add_argument(
        "--output", type=Path, default=Path("findings"), help="For UMAP's fits and the figure."
    )
    options = parser.parse_args()
    sources = _SOURCES | {name: getattr(options, name) for name in _FOLDERS if getattr(options, name)}
    options.output.mkdir(parents=True, exist_ok=True)
    PARTS[options.part]({name: sources[name] for name in options.only if name in sources}, options.output)


if __name__ == "__main__":
    main()
