"""The words that changed most, and how they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from embexplore._support.text import columns_taken, counted, quote, some
from embexplore.display.blocks import (
    Alternatives,
    Block,
    Line,
    Paragraph,
    Span,
    Table,
    footnote,
    heading,
    number,
)
from embexplore.display.result import Record
from embexplore.survival.examples.example import Example, Examples
from embexplore.survival.examples.shared_rows import SharedRow
from embexplore.vectors.metrics import METRICS

CHANGED = "changed"
_SET_APART_SHOWN = 3
_ROOMS = (
    120,
    100,
    80,
    65,
    55,
    50,
    45,
    40,
    30,
)  # Columns for a list of neighbours: the most that fit the line.


@dataclass(frozen=True)
class Change(Example):
    change: float
    original: list[str]  # Its nearest words in the first space,
    reduced: list[str]  # and in the second.


@dataclass(frozen=True, repr=False)
class ChangedExamples(Examples):
    examples: Sequence[Change]
    metric: str
    headings: tuple[str, str]
    median_change: float | None
    common_words: int  # How many of the measured words come early in the files. In a small vocabulary, none.
    common_examples: Sequence[Change]  # Of those, the ones that changed most.
    set_apart: Sequence[SharedRow]

    def rows(self) -> list[Record]:
        """A list of neighbours goes in one cell."""
        return [
            row | {side: ", ".join(row[side]) for side in ("original", "reduced")} for row in super().rows()
        ]

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [
            heading(f"Words whose neighbours changed most, by {METRICS[self.metric].title}"),
            *(Paragraph(line, joined=True) for line in self.headings),
        ]
        groups = {
            f"Of {counted(self.common_words, 'common word')}": self.common_examples,
            f"Of all {counted(self.measured, 'word')} measured": self.examples,
        }
        for title, changes in groups.items():
            if changes:
                blocks.append(Alternatives([[self._table(title, changes, room)] for room in _ROOMS]))
        if not self.examples:
            blocks.append(
                Paragraph(
                    "No measured word has a change: its two lists hold the same words, or one space ties them all."
                )
            )
        if self.set_apart:
            blocks.append(Paragraph(self._set_apart_text()))
        return [*blocks, *self.caveat_blocks(), footnote(self._key())]

    def _table(self, title: str, changes: Sequence[Change], room: int) -> Table:
        first, second = (Span(line.partition(":")[0].lower(), "faint") for line in self.headings)
        rows: list[list[Line]] = []
        for one in changes:
            rows.append(
                [Span(one.word, "strong"), number(one.change), first, _as_many_as_fit(one.original, room)]
            )
            rows.append(["", "", second, _as_many_as_fit(one.reduced, room)])
        return Table(["word", "change", "", "nearest words"], rows, "lrll", [[(title, 4)]])

    def _set_apart_text(self) -> str:
        named = [f"{quote(one.word)} with {quote(one.shares_with)} in {one.model}" for one in self.set_apart]
        return f"Set apart, because one model has them on one row with another word: {some(named, _SET_APART_SHOWN)}."

    def _key(self) -> str:
        key = (
            f"Change is how much nearer a word's own {self.k:,} neighbours are, on average, than those that the other "
            "space gives it: the geometric mean of that gap in each space. A swap of near ties counts for little. "
            f"The median word has {number(self.median_change)}."
        )
        if self.common_examples:
            key += " Common words are those that come first, as in files that are sorted by frequency."
        return key


def _as_many_as_fit(words: Sequence[str], room: int) -> str:
    """At least one."""
    shown = list(words[:1])
    for word in words[1:]:
        if columns_taken(", ".join([*shown, word])) > room:
            break
        shown.append(word)
    return ", ".join(shown)
