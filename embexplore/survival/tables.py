"""A study's tables, laid out for 80 columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from embexplore._support.text import counted
from embexplore.display.blocks import Alternatives, Block, Line, Span, Table, footnote, heading
from embexplore.survival.plan import SHORTENING
from embexplore.survival.statistics import DESTROYED_BELOW, SMALLEST_WIN, Contest

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow

_METRIC_HEADERS: list[Line] = [Span("cos", "cosine"), Span("Euc", "euclidean")]
_WINNER_STYLES = {"angles": "cosine", "distances": "euclidean", "neither": "faint"}
_SCALARS = {"trustworthiness": 4, "continuity": 4, "stress": 3, "hubness": 2}  # with their decimals

Section = tuple[str, Sequence[Line], Callable[["StudyRow"], Sequence[Line]]]


def study_tables(study: Study) -> list[Block]:
    neighbors: Section = ("Neighbours kept, %", [*_METRIC_HEADERS, "cos − Euc", "winner"], _neighbor_cells)
    pairs: Section = ("Pair correlation", [*_METRIC_HEADERS, "len", "cos − Euc", "winner"], _pair_cells)
    blocks: list[Block] = [
        Alternatives(
            [[_table(study, [neighbors, pairs])], [_table(study, [neighbors]), _table(study, [pairs])]]
        ),
        footnote(_key(study)),
    ]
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
    shares = [f"{100 * share:.1f}".replace("100.0", "100") for share in (kept.cosine, kept.euclidean)]
    return [*shares, f"{100 * kept.difference:+z.1f}±{50 * (kept.high - kept.low):.1f}", _winner(kept)]


def _pair_cells(row: StudyRow) -> list[Line]:
    pairs = row.pair_correlation
    values = [f"{value:z.2f}" for value in (pairs.cosine, pairs.euclidean, row.lengths_alone)]
    values.append(f"{pairs.difference:+z.3f}±{(pairs.high - pairs.low) / 2:.3f}")
    return [*(text.replace("0.", ".").replace("1.00", "1.0") for text in values), _winner(pairs)]


def _scalar_section(name: str) -> Section:
    return (
        name.capitalize(),
        _METRIC_HEADERS,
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
