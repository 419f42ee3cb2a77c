"""A study's answer in about five lines. Every clause is derived from its numbers, and the claim can lose."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from embexplore._support.text import counted, listing, quote
from embexplore.survival.best import Best
from embexplore.survival.causes import Causes
from embexplore.survival.plan import usual_width
from embexplore.survival.statistics import DESTROYED_BELOW, SMALLEST_WIN, is_clear

if TYPE_CHECKING:
    from embexplore.survival.results import Study, StudyRow


def verdict_paragraphs(study: Study) -> list[str]:
    """A headline, the figures behind it, and then any caveats."""
    opening = _on_two_models(study) if study.against else _on_reductions(study)
    return [*opening, *_tie_paragraphs(study), *fitted_paragraphs(study)]


def evidence(study: Study) -> list[StudyRow]:
    """The settings that have a say on angles against distances."""
    return [row for row in study.rivals if row.caveat is None and not row.changes_nothing]


def fitted_paragraphs(study: Study) -> list[str]:
    """One for each method that was fitted to the lists that the study counts, with what that cost."""
    rows = [usual_row(study, rows) for rows in study.by_method.values()]
    return [
        f"At {counted(row.dims, 'dimension')}, {row.method} keeps {row.neighbors_kept.cosine:.0%} of neighbours by "
        f"cosine and {row.neighbors_kept.euclidean:.0%} by distance, and has no say in the verdict. {row.caveat.text}"
        for row in rows
        if row.caveat is not None
    ]


def usual_row(study: Study, rows: Sequence[StudyRow]) -> StudyRow:
    dims = usual_width([row.dims for row in rows], study.dims)
    return next(row for row in rows if row.dims == dims)


def _on_two_models(study: Study) -> list[str]:
    (row,) = study.results
    kept, first, second = row.neighbors_kept, quote(study.name), quote(f"{study.against}")
    models = (
        f"The two models, both called {first}," if first == second else f"The models {first} and {second}"
    )
    if kept.destroyed:
        closer = "By either metric, they have almost nothing in common."
    elif kept.winner in ("angles", "distances"):
        metric = "cosine" if kept.winner == "angles" else "distance"
        closer = f"They are more alike by {metric}, by {_points(abs(kept.difference))}."
    else:
        closer = "They are about as alike by either metric."
    return [
        f"{models} share {kept.cosine:.0%} of {_nearest(study)} by cosine, and {kept.euclidean:.0%} by distance.",
        f"{closer} Over random pairs of words, their cosines correlate at {row.pair_correlation.cosine:z.2f}, "
        f"and their distances at {row.pair_correlation.euclidean:z.2f}.",
    ]


def _on_reductions(study: Study) -> list[str]:
    rows = evidence(study)
    # The figures are those of the width that the controls explain, if there is one.
    explained = [row for row in rows if row.dims in {causes.dims for causes in study.causes}]
    row = usual_row(study, explained or rows or study.rivals)
    kept = row.neighbors_kept
    sentences = [
        f"Under {_place(study, row)}, {_keeper(study)} keeps {kept.cosine:.0%} of its {study.k:,} nearest by "
        f"cosine and {kept.euclidean:.0%} by distance."
    ]
    if kept.winner == "angles":
        sentences += [_why(causes) for causes in study.causes if causes.dims == row.dims]
    best = {one.metric: one for one in study.best if one.dims == row.dims and one.runner_up is not None}
    if best:
        sentences.append(_which_is_best(best["cosine"], best["euclidean"]))
    return [_headline(study, rows), " ".join(sentences)]


def _headline(study: Study, rows: Sequence[StudyRow]) -> str:
    if all(row.caveat for row in study.results):
        return "There is no verdict on angles and distances: add a method that is not fitted to neighbours."
    if not rows:
        return "Neither angles nor distances change: at full width, this method loses nothing."
    if all(row.neighbors_kept.destroyed for row in rows):
        return (
            f"Neither angles nor distances survive here: both keep under {DESTROYED_BELOW:.0%} of neighbours."
        )
    angles, distances = (
        [row for row in rows if row.neighbors_kept.winner == side] for side in ("angles", "distances")
    )
    if not angles and not distances:
        return "Neither angles nor distances survive measurably better here."
    if angles and distances:
        where = f" ({_place(study, distances[0])})" if len(distances) == 1 else ""
        return (
            f"It depends on the reduction. Angles survive better in {len(angles)} of {len(rows)} settings, "
            f"and distances in {len(distances)}{where}."
        )
    claim = "Angles survive better than distances" if angles else "Distances survive better than angles"
    if len(rows) == 1:
        return f"{claim} here."
    return f"{claim} in {len(angles or distances)} of {len(rows)} settings, and worse in none."


def _why(causes: Causes) -> str:
    named = {"shortens words unevenly": causes.shortening, "narrows their angles": causes.narrowing}
    found = [cause for cause, part in named.items() if part.low > 0]
    if not found:
        return "Neither uneven shortening nor narrowed angles explain that lead."
    reason = f"svd {' and '.join(found)}"
    undone = "both undone" if len(found) == len(named) else "lengths and angles put back"
    left = causes.remainder
    if not is_clear(left):
        return f"That is because {reason}: with {undone}, neither metric leads."
    if left.mean < 0:
        return f"That is because {reason}: with {undone}, distance leads by {_points(-left.mean)}."
    return f"That is partly because {reason}: with {undone}, cosine still leads by {_points(left.mean)}."


def _which_is_best(cosine: Best, euclidean: Best) -> str:
    by_cosine, by_distance = _leaders(cosine), _leaders(euclidean)
    if set(by_cosine) != set(by_distance):
        first, second = listing(by_cosine, "or"), listing(by_distance, "or")
        return f"The best method there is {first} by cosine, and {second} by distance."
    if len(by_cosine) > 1:
        return f"The best methods there, {listing(by_cosine)}, are about equal."
    return f"The best method there is {cosine.method}."


def _leaders(best: Best) -> list[str]:
    return [best.method] if best.is_clear else [best.method, f"{best.runner_up}"]


def _tie_paragraphs(study: Study) -> list[str]:
    if study.tied < SMALLEST_WIN:
        return []
    return [
        f"In the original lists, {study.tied:.0%} of neighbours tie with a different vector. Rounding reorders "
        "ties, so a smaller lead than that names no winner."
    ]


def _place(study: Study, row: StudyRow) -> str:
    """``svd at 50 dimensions``. Rounding alone has no width to speak of."""
    if row.dtype is not None and row.dims == study.dims:
        return row.method
    return f"{row.method} at {counted(row.dims, 'dimension')}"


def _keeper(study: Study) -> str:
    return "a word" if study.queries_are_words else "a query"


def _nearest(study: Study) -> str:
    return f"{_keeper(study)}'s {study.k:,} nearest"


def _points(gap: float) -> str:
    return f"{100 * gap:.1f} points"
