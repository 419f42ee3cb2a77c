"""A study's numbers in full sentences, for those who ask for details."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from embexplore._support.text import counted, listing
from embexplore.survival.plan import CENTRING, SHORTENING, usual_width
from embexplore.survival.statistics import DESTROYED_BELOW, Contest
from embexplore.survival.verdict import evidence, usual_row

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow

Methods = dict[str, list["StudyRow"]]
_LEADERS = {"angles": "cosine", "distances": "distance"}


def detail_paragraphs(study: Study) -> list[str]:
    methods: Methods = {}
    for row in evidence(study):
        methods.setdefault(row.method, []).append(row)
    if not methods:
        return []
    if study.against:
        return [_agreement_in_two_models(study)]
    paragraphs = [
        " ".join(_neighbors_sentence(name, rows) for name, rows in methods.items()),
        " ".join([_pairs_sentence(methods), _lengths_sentence(methods, study)]).strip(),
        " ".join([_causes_sentence(study), _centring_sentence(study)]).strip(),
        _agreement_sentence(study, methods),
    ]
    return [text for text in paragraphs if text]


def _outcome(contest: Contest) -> str:
    return "destroyed" if contest.destroyed else contest.winner or "neither"


def _runs(rows: Sequence[StudyRow], holds: Callable[[StudyRow], bool]) -> str:
    """``2 to 10 and 50``: where `holds` does, as runs of the widths that were tried."""
    parts = []
    for is_in, group in groupby(rows, holds):
        widths = [f"{row.dims:,}" for row in group]
        if is_in:
            parts += [f"{widths[0]} to {widths[-1]}"] if len(widths) > 2 else widths
    return listing(parts)


def _span(values: Iterable[float], pattern: str) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(pattern.format(value) for value in (ordered[0], ordered[-1])))


def _neighbors_sentence(method: str, rows: Sequence[StudyRow]) -> str:
    clauses: list[str] = []
    for outcome in ("angles", "distances", "neither", "destroyed"):
        contests = [row.neighbors_kept for row in rows if _outcome(row.neighbors_kept) == outcome]
        if not contests:
            continue
        where = _runs(rows, lambda row: _outcome(row.neighbors_kept) == outcome)  # noqa: B023
        if not clauses:
            where += " dimension" if where == "1" else " dimensions"
        if outcome in _LEADERS:
            points = _span((abs(one.difference) * 100 for one in contests), "{:.1f}")
            clauses.append(f"{_LEADERS[outcome]} keeps more neighbours at {where} (by {points} points)")
        elif outcome == "neither":
            clauses.append(f"neither metric clearly leads at {where}")
        else:
            clauses.append(f"both are destroyed at {where} (under {DESTROYED_BELOW:.0%} kept)")
    return f"Under {method}, {'; '.join(clauses)}."


def _pairs_sentence(methods: Methods) -> str:
    clauses = []
    for winner in _LEADERS:
        places = [
            f"under {name} at {_runs(rows, lambda row: row.pair_correlation.winner == winner)}"  # noqa: B023
            f" (by {_span((abs(one.difference) for one in won), '{:.2f}')})"
            for name, rows in methods.items()
            if (won := [row.pair_correlation for row in rows if row.pair_correlation.winner == winner])
        ]
        if places:
            clauses.append(f"{winner} keep their order better {listing(places)}")
    return f"Over random pairs of words, {'; '.join(clauses) or 'neither keeps its order measurably better'}."


def _lengths_sentence(methods: Methods, study: Study) -> str:
    def is_won(row: StudyRow) -> bool:
        return row.pair_correlation.winner == "distances"

    def is_explained(row: StudyRow) -> bool:
        return is_won(row) and row.lengths_alone >= row.pair_correlation.cosine

    won = [row for rows in methods.values() for row in rows if is_won(row)]
    if not won:
        return ""
    earned = _span((row.lengths_alone for row in won), "{:z.2f}")
    places = [
        f"under {name} at {_runs(rows, is_explained)}"
        for name, rows in methods.items()
        if any(map(is_explained, rows))
    ]
    outcome = f"that alone beats cosine {listing(places)}" if places else "that alone would not beat cosine"
    return (
        f"Where distances win, word lengths with shuffled directions already correlate at {earned} "
        f"({study.lengths_alone:z.2f} with no reduction): {outcome}."
    )


def _causes_sentence(study: Study) -> str:
    if not any(row.control == SHORTENING for row in study.results):
        return ""
    led = {causes.dims: causes for causes in study.causes if causes.lead.low > 0}
    if not led:
        return "Under svd cosine has no lead, so there is none for the controls to explain."
    causes = led[usual_width(led, study.dims)]
    shortening, narrowing, remainder = (f"{causes.share(part):z.0%}" for part in causes.parts.values())
    return (
        "svd shortens each word by a different factor, which cosine divides out and distance does not. It also "
        "narrows the angles between near words, so that lengths count for more in a distance. "
        f"At {counted(causes.dims, 'dimension')}, cosine keeps {causes.cosine:.1%} of neighbours, and distance "
        f"{causes.euclidean:.1%}. Giving words their lengths back takes distance to {causes.lengths_restored:.1%}, "
        f"and widening the angles again as well takes it to {causes.angles_widened:.1%}. Those steps are "
        f"{shortening} and {narrowing} of cosine's lead, which leaves {remainder}."
    )


def _centring_sentence(study: Study) -> str:
    for row in study.results:
        if row.control == CENTRING:
            cosine, euclidean = (
                1 - kept for kept in (row.neighbors_kept.cosine, row.neighbors_kept.euclidean)
            )
            return (
                f"PCA also moves the origin to the mean: that alone, with no dimension dropped, costs cosine "
                f"{cosine:.0%} of its neighbours and distance {euclidean:.0%}."
            )
    return ""


def _agreement_in_two_models(study: Study) -> str:
    return (
        f"The two metrics pick the same neighbours {study.agreement:.0%} of the time in the first model, "
        f"and {study.results[0].agreement:.0%} in the second."
    )


def _agreement_sentence(study: Study, methods: Methods) -> str:
    name, rows = next(iter(methods.items()))
    row = usual_row(study, rows)
    text = (
        f"The two metrics pick the same neighbours {study.agreement:.0%} of the time in the original space, "
        f"and {row.agreement:.0%} under {name} at {counted(row.dims, 'dimension')}."
    )
    return (
        f"{text} The original vectors all have one length, so there the two rank alike."
        if study.equal_lengths
        else text
    )
