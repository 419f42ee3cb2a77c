"""Advice in words: a summary, a table with each family's best, and what else is worth trying."""

from __future__ import annotations

from typing import TYPE_CHECKING

from embexplore._support.text import byte_size, counted, listing
from embexplore.display.blocks import Block, Line, Paragraph, Span, Table, footnote, heading
from embexplore.reduction import METHODS
from embexplore.vectors.metrics import RIVALS

if TYPE_CHECKING:
    from embexplore.survival.advice.result import Advice, Option

# Above this share of neighbours, a method that is fitted to them has little left to gain.
_LITTLE_TO_GAIN = 0.95


def summary_of(advice: Advice) -> str:
    keep, size, bytes_per_word = advice.target
    best = advice.options[0]
    if size is not None:
        return f"The best that fits {100 * size:g}% of the size: {best.recipe}."
    if bytes_per_word is not None:
        return f"The best that fits {counted(bytes_per_word, 'byte')} a word: {best.recipe}."
    assert keep is not None
    under = "both metrics" if len(advice.metrics) > 1 else advice.metrics[0].title
    goal = f"{100 * keep:g}% of neighbours under {under}"
    if advice.choice is None:
        dtypes = listing(list(dict.fromkeys(option.recipe.dtype for option in advice.options)), "or")
        return f"Nothing smaller in {dtypes} can be shown to keep {goal}."
    return f"To keep {goal}: {best.recipe}, {percent(best.share)} of the size."


def advice_blocks(advice: Advice) -> list[Block]:
    headers: list[Line] = ["dtype", "method", "dims", "a word", "in all", "size"]
    headers += [*(Span(metric.title, metric.name) for metric in RIVALS), ""]
    groups: list[tuple[Line, int]] = [("", 3), ("Bytes", 3), ("Neighbours kept, %", 2), ("", 1)]
    rows = [_cells(advice, option) for option in advice.options]
    return [
        heading(advice.summary),
        Table(headers, rows, "llrrrrrrl", [groups]),
        *map(Paragraph, [*caveats_of(advice), *_worth_trying(advice)]),
        footnote(method_of_measuring(advice)),
    ]


def caveats_of(advice: Advice) -> list[str]:
    return list(dict.fromkeys(option.caveat.text for option in advice.options if option.caveat))


def method_of_measuring(advice: Advice) -> str:
    judge = advice.judge
    k, queries = judge.maker.options.k, "words" if judge.queries.are_words else "query vectors"
    stay = "stay there" if judge.within == k else f"stay among the {judge.within:,} nearest"
    text = (
        f"Kept is the share of the {k:,} nearest, of all {len(judge.maker.space):,}, that {stay} after rounding, for "
        f"{len(judge.queries):,} {queries} that the search did not use. Totals include a code's tables."
    )
    if advice.target.keep is None:
        return f"{text} Intervals are 95%."
    return f"{text} The lower end of the 95% interval must meet the target."


def percent(share: float) -> str:
    return f"{share:.1%}" if share < 0.1 else f"{share:.0%}"


def _least_kept(advice: Advice, option: Option) -> float:
    return min(option.kept[metric.name].mean for metric in advice.metrics)


def _worth_trying(advice: Advice) -> list[str]:
    """The slow methods that were not named, where they could do better."""
    judge = advice.judge
    is_tried = any(option.family.is_slow for option in advice.options)
    goal = advice.target.keep or _least_kept(advice, advice.options[0])
    if is_tried or goal > _LITTLE_TO_GAIN or not judge.queries.are_words:
        return []
    return [
        f"If you will only ever ask with words of this vocabulary, try --method {name} too. It often keeps far more "
        "in as many bytes, but it is slow to fit, and cannot reduce new vectors."
        for name, method in METHODS.items()
        if method.is_slow and method.fits_neighbors
    ]


def _cells(advice: Advice, option: Option) -> list[Line]:
    recipe = option.recipe
    return [
        recipe.dtype,
        recipe.method or "none",
        f"{recipe.dims:,}",
        f"{recipe.bytes_per_word:,}",
        byte_size(option.total_bytes),
        percent(option.share),
        *(f"{100 * mean:.1f}±{100 * margin:.1f}" for mean, margin in option.kept.values()),
        _mark(advice, option),
    ]


def _mark(advice: Advice, option: Option) -> Span:
    if option is advice.choice:
        return Span("chosen", "strong")
    if option.meets_target:
        return Span("")
    if option.share >= 1:
        return Span("too big", "faint")
    return Span("too few" if _least_kept(advice, option) < (advice.target.keep or 0) else "unproven", "faint")
