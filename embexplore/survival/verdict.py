"""A study's numbers in plain sentences. Every clause is derived from them, and the claim can lose."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from embexplore._support.text import counted, listing
from embexplore.reduction import SVD, default_dims
from embexplore.survival.plan import CENTRING, SHORTENING
from embexplore.survival.statistics import DESTROYED_BELOW, SMALLEST_WIN, Contest

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow

Methods = dict[str, list["StudyRow"]]
_LEADERS = {"angles": "cosine", "distances": "distance"}


def verdict_paragraphs(study: Study) -> list[str]:
    methods = {
        name: rows
        for name, rows in study.by_method.items()
        if rows[0].control != SHORTENING and rows[0].caveat is None
    }
    fitted = fitted_paragraphs(study)
    if not methods:
        return [
            "There is no verdict on angles and distances: add a method that is not fitted to neighbours.",
            *fitted,
        ]
    paragraphs = [
        _headline([row for rows in methods.values() for row in rows]),
        " ".join(_neighbors_sentence(_subject(name, study), rows) for name, rows in methods.items()),
        _ties_sentence(study),
        " ".join([_pairs_sentence(methods, study), _lengths_sentence(methods, study)]).strip(),
        " ".join(filter(None, [_shortening_sentence(study), _centring_sentence(study)])),
        _agreement_sentence(study, methods),
        *fitted,
    ]
    return [text for text in paragraphs if text]


def fitted_paragraphs(study: Study) -> list[str]:
    """One for each method that was fitted to the lists that the study counts, with what that cost."""
    rows = [_usual_width(study, rows) for rows in study.by_method.values()]
    return [
        f"At {counted(row.dims, 'dimension')}, {row.method} keeps {row.neighbors_kept.cosine:.0%} of neighbours by "
        f"cosine and {row.neighbors_kept.euclidean:.0%} by distance, and has no say in the verdict. {row.caveat.text}"
        for row in rows
        if row.caveat is not None
    ]


def _usual_width(study: Study, rows: Sequence[StudyRow]) -> StudyRow:
    return min(rows, key=lambda row: abs(row.dims - default_dims(study.dims)))


def _subject(method: str, study: Study) -> str:
    return f"in {study.against}" if study.against else f"under {method}"


def _headline(rows: Sequence[StudyRow]) -> str:
    contests = [row.neighbors_kept for row in rows]
    angles, distances = (sum(one.winner == side for one in contests) for side in _LEADERS)
    if all(one.destroyed for one in contests):
        return "Neither angles nor distances survive here: the neighbours are destroyed under both."
    if not angles and not distances:
        return "Neither angles nor distances survive measurably better here, judged by neighbours kept."
    if angles and distances:
        return (
            f"It depends on the reduction. Judged by neighbours kept, angles survive better in {angles} of "
            f"{len(rows)} settings, and distances in {distances}."
        )
    winner, loser = ("Angles", "distances") if angles else ("Distances", "angles")
    where = (
        "here" if len(rows) == 1 else f"in {angles or distances} of {len(rows)} settings, and worse in none"
    )
    return f"{winner} survive better than {loser} {where}, judged by neighbours kept."


def _ties_sentence(study: Study) -> str:
    if study.tied < SMALLEST_WIN:
        return ""
    return (
        f"In the original lists, {study.tied:.0%} of neighbours tie with a different vector. Rounding reorders "
        "ties, so a smaller lead than that names no winner."
    )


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


def _neighbors_sentence(subject: str, rows: Sequence[StudyRow]) -> str:
    clauses: list[str] = []
    for outcome in ("angles", "distances", "neither", "destroyed"):
        contests = [row.neighbors_kept for row in rows if _outcome(row.neighbors_kept) == outcome]
        if not contests:
            continue
        where = _runs(rows, lambda row: _outcome(row.neighbors_kept) == outcome)  # noqa: B023
        where += "" if clauses else " dimensions"
        if outcome in _LEADERS:
            points = _span((abs(one.difference) * 100 for one in contests), "{:.1f}")
            clauses.append(f"{_LEADERS[outcome]} keeps more neighbours at {where} (by {points} points)")
        elif outcome == "neither":
            clauses.append(f"neither metric clearly leads at {where}")
        else:
            clauses.append(f"both are destroyed at {where} (under {DESTROYED_BELOW:.0%} kept)")
    return f"{subject[0].upper()}{subject[1:]}, {'; '.join(clauses)}."


def _pairs_sentence(methods: Methods, study: Study) -> str:
    clauses = []
    for winner in _LEADERS:
        places = [
            f"{_subject(name, study)} at {_runs(rows, lambda row: row.pair_correlation.winner == winner)}"  # noqa: B023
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
        f"{_subject(name, study)} at {_runs(rows, is_explained)}"
        for name, rows in methods.items()
        if any(map(is_explained, rows))
    ]
    outcome = f"that alone beats cosine {listing(places)}" if places else "that alone would not beat cosine"
    return (
        f"Where distances win, word lengths with shuffled directions already correlate at {earned} "
        f"({study.lengths_alone:z.2f} with no reduction): {outcome}."
    )


def _shortening_sentence(study: Study) -> str:
    restored = {row.dims: row.neighbors_kept for row in study.results if row.control == SHORTENING}
    plain = {
        row.dims: row.neighbors_kept for row in study.by_method.get(SVD.name, []) if row.dims in restored
    }
    if not plain:
        return ""
    cause = (
        "Why: svd shortens each word by a different factor, which cosine divides out and distance does not."
    )
    widths = [dims for dims, contest in plain.items() if contest.winner == "angles"]
    if not widths:
        return "Under svd cosine has no lead, so there is none for uneven shortening to explain."
    lead, left = (
        100 * sum(side[dims].difference for dims in widths) / len(widths) for side in (plain, restored)
    )
    share = 1 - left / lead
    amount = "all" if share >= 0.995 else "none" if share < 0.005 else f"{share:.0%}"
    if amount == "none":
        cause = "Why: svd shortens each word by a different factor, but that is not the cause here."
    return (
        f"{cause} Giving words their lengths back takes cosine's mean lead from {lead:.1f} to {left:.1f} points, "
        f"so that explains {amount} of it."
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


def _agreement_sentence(study: Study, methods: Methods) -> str:
    name, rows = next(iter(methods.items()))
    row = _usual_width(study, rows)
    text = (
        f"The two metrics pick the same neighbours {study.agreement:.0%} of the time in the original space, "
        f"and {row.agreement:.0%} {_subject(name, study)} at {row.dims:,} dimensions."
    )
    return (
        f"{text} The original vectors all have one length, so there the two rank alike."
        if study.equal_lengths
        else text
    )
