"""Why a comparison's lists differ. Each sentence is said only where these words' own numbers bear it out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from embexplore._support.text import quote
from embexplore.analysis.side import Side, Standing
from embexplore.queries.pairing import Pairing
from embexplore.reduction.result import Reduction
from embexplore.vectors.metrics import COSINE, EUCLIDEAN, RIVALS, directions_of, lengths_of

if TYPE_CHECKING:
    from embexplore.analysis.compare import Comparison

_EVEN_SHARES = 0.005  # Words whose lengths were kept within this of each other were shortened alike.
_ROUNDING = 1e-6  # A relative difference this small may be float32's own.
_SAME_ANGLE = 1e-5  # degrees


class _Steps(NamedTuple):
    """What leads from the first space to the second."""

    reductions: list[Reduction]
    is_rounded: bool


def _steps_between(pairing: Pairing) -> _Steps | None:
    """None unless the second space was derived from the first."""
    reductions, is_rounded, space = [], False, pairing.after
    while space.rows is not pairing.before.rows:
        if space.parent is None:
            return None
        if space.reduction is not None and space.reduction is not space.parent.reduction:
            reductions.append(space.reduction)
        else:
            is_rounded = True
        space = space.parent
    return _Steps(reductions, is_rounded) if reductions or is_rounded else None


def change_between(pairing: Pairing) -> str:
    """The noun for what was done to one model: "reduction", "rounding", or else "change"."""
    steps = _steps_between(pairing)
    if steps is None:
        return "change"
    return "reduction" if steps.reductions else "rounding"


def explain(comparison: Comparison) -> list[str]:
    """A paragraph on ties, one on why the metrics differ, and one on why the spaces do. Any may be missing."""
    paragraphs = (tie_sentences(comparison), _why_metrics_differ(comparison), _why_spaces_differ(comparison))
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def explain_first_space(comparison: Comparison) -> str:
    """For a space that is compared with itself, while the second is not ready."""
    ties = ties_in(comparison.original, comparison.pairing.times[0])
    return " ".join([*ties, *_why_metrics_differ(comparison)])


def tie_sentences(comparison: Comparison) -> list[str]:
    sides = zip(comparison.sides.values(), comparison.pairing.times, strict=True)
    return [sentence for side, time in sides for sentence in ties_in(side, time)]


def ties_in(side: Side, time: str) -> list[str]:
    """A sentence for each list that ends in a tie. Its words would otherwise pass for nearer than the rest."""
    sentences = []
    for metric, count in side.tied.items():
        if not count:
            continue
        if count == 1:
            which = f"the last word by {metric.title} is"
        elif count == len(side.by(metric)):
            which = f"all {count:,} words by {metric.title} are"
        else:
            which = f"the last {count:,} words by {metric.title} are"
        cause = (
            ": in one dimension, every angle is 0° or 180°"
            if metric is COSINE and side.space.dims == 1
            else ""
        )
        sentences.append(
            f"{time.capitalize()}, {which} tied with others that are left out, so the choice is arbitrary{cause}."
        )
    return sentences


def _why_metrics_differ(comparison: Comparison) -> list[str]:
    times = [time.capitalize() for time in comparison.pairing.times]
    sentences = []
    if _ranks_alike(comparison.original):
        sentences.append(f"{times[0]}, all vectors have the same length, so the two metrics rank alike.")
    for time, side in zip(times, comparison.sides.values(), strict=True):
        if side.only(COSINE):
            return [*sentences, _disagreement(comparison, side, time)]
    return sentences


def _ranks_alike(side: Side) -> bool:
    return side.ranks_alike and _has_one_direction(side)


def _has_one_direction(side: Side) -> bool:
    """Whether both metrics' query points lie the same way from the origin, as they do for a word."""
    cosine, euclidean = (directions_of(side.points[metric]) for metric in RIVALS)
    return bool(lengths_of(cosine - euclidean) < _ROUNDING)


def _disagreement(comparison: Comparison, side: Side, time: str) -> str:
    """Sets the words that only cosine picks against those that only distance picks."""
    by_cosine, by_distance = ([side.standings[row] for row in side.only(m)] for m in (COSINE, EUCLIDEAN))
    angles = [_mean_angle(by_cosine), _mean_angle(by_distance)]
    if angles[0] is None or angles[1] is None:
        return f"{time}, Euclidean distance picks zero vectors, which have no angle."
    angle_text = "{}° against {}°".format(*_distinct([angles[0], angles[1]], 0))
    own, others = [one.length for one in by_cosine], [one.length for one in by_distance]
    length_text = "{} against {}".format(*_distinct([_mean(own), _mean(others)], 1))
    on_average = " on average" if len(own) > 1 else ""

    if not _has_one_direction(side):
        return (
            "Cosine adds up the words' directions and Euclidean distance their whole vectors, so they search from "
            f"different points. {time}, the words that only cosine picks are at {angle_text} for those that only "
            f"distance picks, with lengths of {length_text}."
        )
    if angles[1] - angles[0] < _SAME_ANGLE:
        return f"{time}, the words that only one metric picks lie at the same angle, so cosine cannot tell them apart."
    distances = [one.distance for one in by_cosine + by_distance]
    if np.ptp(distances) <= _ROUNDING * max(distances):
        return f"{time}, the words that only one metric picks are equally far away, so distance cannot tell them apart."

    if min(own) > max(others):
        cause = f"is longer ({length_text})"
    elif max(own) < min(others):
        cause = f"is shorter ({length_text})"
    elif all(length < min(others) or length > max(others) for length in own):
        cause = f"strays further in length ({_range(own)} against {_range(others)})"
    else:
        return f"{time}, some of the words that only one metric picks are nearly tied."
    return (
        f"Cosine sees only the angle between two vectors; distance also sees their lengths. {time}, a vector that "
        f"only cosine picks points closer to {quote(comparison.query)} than one that only distance picks "
        f"({angle_text}{on_average}), but it {cause}, which puts it further away."
    )


def _why_spaces_differ(comparison: Comparison) -> list[str]:
    steps = _steps_between(comparison.pairing)
    causes = [] if steps is None else _causes(comparison, steps)
    if not any(map(comparison.lost, RIVALS)):
        return [_nothing_lost(comparison), *causes]
    return causes


def _nothing_lost(comparison: Comparison) -> str:
    lists = [(comparison.original.by(metric).ids, comparison.reduced.by(metric).ids) for metric in RIVALS]
    is_in_order = all(before == after[: len(before)] for before, after in lists)
    order = "in the same order" if is_in_order else "though some change places"
    return f"Nothing was lost: both metrics keep all their neighbours, {order}."


def _causes(comparison: Comparison, steps: _Steps) -> list[str]:
    sentences = []
    if any(step.method.moves_origin and _is_off_centre(step) for step in steps.reductions):
        sentences.append(
            "The reduction moved the origin to the mean, a step that changes angles and no distance."
        )
    return [*sentences, *_on_lengths(comparison, steps), *_on_overtaking(comparison)]


def _is_off_centre(reduction: Reduction) -> bool:
    return bool(lengths_of(reduction.before.mean) > _ROUNDING * reduction.before.length_range[1])


def _on_lengths(comparison: Comparison, steps: _Steps) -> list[str]:
    before, after = comparison.original.standings, comparison.reduced.standings
    rows = comparison.reduced.space.rows
    last_rescale = steps.reductions[0].rescale if steps.reductions else None
    if last_rescale == "unit" and not len(rows.zero_ids):
        sentence = "Every word was set to length 1"
        if steps.is_rounded:
            sentence += " and then rounded"
        if _ranks_alike(comparison.reduced):
            sentence += ", where the two metrics rank alike"
        return [f"{sentence}."]

    shares = [after[row].length / one.length for row, one in before.items() if one.length]
    if max(shares) - min(shares) <= _EVEN_SHARES:
        return []
    if not steps.is_rounded:
        subject = "The reduction"
    elif steps.reductions:
        subject = "Reduction and rounding"
    else:
        subject = "Rounding"
    least, most = _distinct([100 * min(shares), 100 * max(shares)], 0)
    return [
        f"{subject} left these words {least}% to {most}% of their lengths: "
        "cosine divides that out, and distance does not."
    ]


def _on_overtaking(comparison: Comparison) -> list[str]:
    new, lost = comparison.gained(COSINE), comparison.lost(COSINE)
    shown = []
    for side in (comparison.original, comparison.reduced):
        if any(side.standings[row].angle is None for row in new + lost):
            return []
        new_angle, lost_angle = (_mean_angle(side.standings[row] for row in ids) for ids in (new, lost))
        if new_angle is None or lost_angle is None or abs(new_angle - lost_angle) < _SAME_ANGLE:
            return []  # In a tie, no word passes another.
        shown.append(_distinct([new_angle, lost_angle], 0))
    (new_before, lost_before), (new_after, lost_after) = shown
    return [
        f"Cosine's new words went from {new_before}° to {new_after}° on average, passing the lost ones "
        f"({lost_before}° to {lost_after}°)."
    ]


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def _mean_angle(words: Iterable[Standing]) -> float | None:
    angles = [word.angle for word in words if word.angle is not None]
    return _mean(angles) if angles else None


def _range(lengths: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(_distinct([min(lengths), max(lengths)], 1)))


def _distinct(values: Sequence[float], fewest_decimals: int) -> list[str]:
    """Two numbers, with as many decimals as it takes to tell them from each other and from zero."""
    for decimals in range(fewest_decimals, 9):
        shown = [f"{value:.{decimals}f}" for value in values]
        looks_zero = any(value != 0 and float(text) == 0 for value, text in zip(values, shown, strict=True))
        if not looks_zero and (shown[0] != shown[1] or values[0] == values[1]):
            return shown
    return [f"{value:.9g}" for value in values]
