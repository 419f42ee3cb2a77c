"""A study's full tables, laid out for 80 columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from embexplore._support.text import counted
from embexplore.display.blocks import Alternatives, Block, Line, Span, Table, footnote, heading
from embexplore.survival.best import Best
from embexplore.survival.causes import Causes
from embexplore.survival.extras import ACROSS
from embexplore.survival.plan import SHORTENING
from embexplore.survival.statistics import DESTROYED_BELOW, SMALLEST_WIN, Contest, Interval

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow

METRIC_HEADERS: list[Line] = [Span("cos", "cosine"), Span("Euc", "euclidean")]
METRIC_NAMES = {
    "cosine": "cosine",
    "euclidean": "distance",
    "cosine_to_euclidean": "cos before, Euc after",
    "euclidean_to_cosine": "Euc before, cos after",
}
_CAUSES_KEY = (
    "Each cause is undone in turn, and its points are what distance gains. The remainder is cosine's lead "
    "after that. Below zero, distance is then ahead."
)
_WINNER_STYLES = {"angles": "cosine", "distances": "euclidean", "neither": "faint"}
_SCALARS = {"trustworthiness": 4, "continuity": 4, "stress": 3, "hubness": 2}  # with their decimals

Section = tuple[str, Sequence[Line], Callable[["StudyRow"], Sequence[Line]]]


def study_tables(study: Study) -> list[Block]:
    neighbors: Section = (kept_title(study), [*METRIC_HEADERS, "cos − Euc", "winner"], _neighbor_cells)
    pairs: Section = ("Pair correlation", [*METRIC_HEADERS, "len", "cos − Euc", "winner"], _pair_cells)
    blocks: list[Block] = [
        Alternatives(
            [[_table(study, [neighbors, pairs])], [_table(study, [neighbors]), _table(study, [pairs])]]
        ),
        footnote(_key(study)),
    ]
    if contested := [best for best in study.best if best.lead is not None]:
        blocks += [heading("The best method at each width"), _best_table(contested)]
    if study.causes:
        blocks += [heading("Why cosine leads under svd"), _causes_table(study.causes), footnote(_CAUSES_KEY)]
    return blocks


def measure_tables(study: Study) -> list[Block]:
    """Those of the measures that were asked for."""
    blocks: list[Block] = []
    if "across" in study.measures:
        blocks.append(heading("Neighbours kept across metrics, %"))
        blocks.append(_table(study, [("", [METRIC_NAMES[name] for name in ACROSS], _across_cells)]))
    if names := [name for name in study.measures if name in _SCALARS]:
        blocks.append(_table(study, [_scalar_section(name) for name in names]))
    if study.hubness:
        text = "Hubness is the skewness of how many lists a word is in. Before: {cosine:.2f} and {euclidean:.2f}."
        blocks.append(footnote(text.format(**study.hubness)))
    if "rnx" in study.measures:
        blocks.append(heading("R_NX by list size: neighbours kept above chance, % (cos/Euc)"))
        blocks.append(_series_table(study, "rnx", [f"{size}" for size in study.rnx_sizes]))
    if "position" in study.measures:
        blocks.append(heading("Neighbours kept by the word's row in the file, % (cos/Euc)"))
        blocks.append(
            _series_table(study, "position", [f"from {band.start:,}" for band in study.position_bands])
        )
        blocks.append(
            footnote("A row's position is its frequency rank only in files that are sorted that way.")
        )
    return blocks


def _table(study: Study, sections: Sequence[Section]) -> Table:
    rows: list[list[Line]] = []
    for results in study.by_method.values():
        rows.append([Span(method_title(study, results[0]), "strong")])
        rows += [
            [f"{row.dims}", *(cell for _, _, cells in sections for cell in cells(row))] for row in results
        ]
    headers: list[Line] = ["dims", *(header for _, titles, _ in sections for header in titles)]
    groups: list[tuple[Line, int]] = [("", 1), *((title, len(titles)) for title, titles, _ in sections)]
    align = "".join("l" if header == "winner" else "r" for header in headers)
    return Table(headers, rows, align, [groups] if any(title for title, _, _ in sections) else [])


def _best_table(contested: Sequence[Best]) -> Table:
    rows: list[list[Line]] = [
        [
            f"{best.dims}",
            METRIC_NAMES[best.metric],
            best.method,
            percent(best.kept),
            points(best.lead),
            f"{best.runner_up}",
            "yes" if best.is_clear else Span("no", "faint"),
        ]
        for best in contested
        if best.lead is not None
    ]
    return Table(["dims", "by", "best", "kept, %", "lead", "over", "clear"], rows, "rllrrll")


def _causes_table(found: Sequence[Causes]) -> Table:
    def cells(causes: Causes, part: Interval) -> list[Line]:
        share = causes.share(part)
        return [points(part), "n/a" if share is None else f"{share:z.0%}"]

    rows: list[list[Line]] = [
        [f"{one.dims}", points(one.lead), *(cell for part in one.parts.values() for cell in cells(one, part))]
        for one in found
    ]
    titles = ["Uneven shortening", "Narrowed angles", "Remainder"]
    groups: list[tuple[Line, int]] = [("", 1), ("Lead", 1), *((title, 2) for title in titles)]
    return Table(["dims", "points", *["points", "share"] * len(titles)], rows, "r" * 8, [groups])


def percent(share: float) -> str:
    return f"{100 * share:.1f}".replace("100.0", "100")


def points(gap: Interval) -> str:
    return f"{100 * gap.mean:+z.1f}±{100 * gap.margin:.1f}"


def kept_title(study: Study) -> str:
    return "Neighbours shared, %" if study.against else "Neighbours kept, %"


def method_title(study: Study, row: StudyRow) -> str:
    if row.control == SHORTENING:
        return "svd, lengths restored (a control)"
    notes = []
    if row.seeds > 1:
        notes.append(f"{row.seeds} seeds")
    if row.rescale:
        notes.append(f"{row.rescale} lengths")
    return study.against or ", ".join([row.method, *notes])


def _winner(contest: Contest) -> Span:
    if contest.winner is None:
        return Span("no say", "faint")
    return Span(contest.winner, _WINNER_STYLES[contest.winner])


def _neighbor_cells(row: StudyRow) -> list[Line]:
    kept = row.neighbors_kept
    return [percent(kept.cosine), percent(kept.euclidean), points(kept.gap), _winner(kept)]


def _across_cells(row: StudyRow) -> list[Line]:
    return [percent(share) for share in row.extras["across"].values()]


def _pair_cells(row: StudyRow) -> list[Line]:
    pairs = row.pair_correlation
    values = [f"{value:z.2f}" for value in (pairs.cosine, pairs.euclidean, row.lengths_alone)]
    values.append(f"{pairs.difference:+z.3f}±{pairs.gap.margin:.3f}")
    return [*(text.replace("0.", ".").replace("1.00", "1.0") for text in values), _winner(pairs)]


def _scalar_section(name: str) -> Section:
    return (
        name.capitalize(),
        METRIC_HEADERS,
        lambda row: [f"{v:z.{_SCALARS[name]}f}" for v in row.extras[name].values()],
    )


def _series_table(study: Study, name: str, labels: list[str]) -> Table:
    def cells(row: StudyRow) -> list[Line]:
        pairs = zip(*row.extras[name].values(), strict=True)
        return [
            "n/a"
            if cosine is None
            else [Span(f"{100 * cosine:z.0f}", "cosine"), "/", Span(f"{100 * euclidean:z.0f}", "euclidean")]
            for cosine, euclidean in pairs
        ]

    return _table(study, [("", labels, cells)])


def queries_text(study: Study) -> str:
    count = f"{len(study.query_words):,}"
    queries = {"random": f"{count} random words (seed {study.seed})", "all": "every word"}
    if not study.queries_are_words:
        queries = {
            "random": f"{count} query vectors (drawn with seed {study.seed})",
            "all": f"{count} query vectors",
        }
    return (
        f"{queries.get(study.sampling, f'{count} listed words')} against all {study.words:,} "
        f"({study.name}, {counted(study.dims, 'dimension')})"
    )


def kept_text(study: Study) -> str:
    owner = "word" if study.queries_are_words else "query"
    if study.against:
        return (
            f"A neighbour is shared if it is among a {owner}'s {study.k:,} nearest in the first model, "
            f"and its {study.within:,} nearest in the second."
        )
    stay = "stay there" if study.within == study.k else f"stay among its {study.within:,} nearest"
    return f"Neighbours kept is the share of a {owner}'s {study.k:,} nearest that {stay}."


def _key(study: Study) -> str:
    drawn = ", which treats the listed words as a random draw" if study.sampling == "listed" else ""
    return (
        f"Measured on {queries_text(study)}. {kept_text(study)} Pair correlation is Spearman's, before against "
        f"after; len is what distance gets from word lengths alone. ± is a 95% interval{drawn}. A winner needs a "
        f"clear lead of {100 * SMALLEST_WIN:g} points (or {SMALLEST_WIN}), "
        f"and {DESTROYED_BELOW:.0%} of neighbours kept."
    )
