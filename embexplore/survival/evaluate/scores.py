"""The result of an evaluation, and how it is shown."""

from dataclasses import asdict, dataclass, field
from itertools import groupby

from embexplore._support.text import counted, listing, quote, some
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Span, Table, footnote, heading
from embexplore.display.result import Record, Result
from embexplore.reduction.method import Caveat
from embexplore.vectors.metrics import RIVALS

MATCHING = "; letter case is ignored, and items with an unknown word are left out"
_MISSING_SHOWN = 3
_LISTS = ("sections", "missing_words")  # These fit in JSON, but not in a table.


@dataclass(frozen=True)
class Section:
    section: str
    score: float | None
    correct: int
    covered: int
    total: int


@dataclass(frozen=True)
class Score:
    """One benchmark in one space under one metric. `score` is None where too few items are covered."""

    dataset: str
    space: str  # "original" or "reduced"
    metric: str
    score: float | None
    covered: int
    total: int
    by_alias: int  # Of the covered items, those that need an alias, and no subwords.
    by_subwords: int
    direct_score: float | None  # Over the covered items that need neither.
    measure: str  # "spearman" or "accuracy"
    protocol: str
    rating_column: str | None  # None for analogies
    sections: tuple[Section, ...] = ()
    missing_words: tuple[str, ...] = ()  # Unknown, or zero vectors, in the benchmark's order.


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    scores: tuple[Score, ...]  # By benchmark, then space, then metric.
    headings: tuple[str, ...]  # One for each space.
    caveats: dict[str, Caveat] = field(default_factory=dict)  # By space, for those that have one.

    def to_dict(self) -> Record:
        rows = [
            row | {"sections": list(map(asdict, one.sections)), "missing_words": list(one.missing_words)}
            for row, one in zip(self.rows(), self.scores, strict=True)
        ]
        for row in rows:
            if caveat := self.caveats.get(str(row["space"])):
                row["caveat"] = caveat._asdict()
        return {"rows": rows}

    def rows(self) -> list[Record]:
        return [{key: value for key, value in vars(one).items() if key not in _LISTS} for one in self.scores]

    def blocks(self) -> list[Block]:
        size = len(RIVALS) * len(self.headings)
        benchmarks = [self.scores[start : start + size] for start in range(0, len(self.scores), size)]

        def table(titles: dict[int, str]) -> Table:
            """The spaces with these numbers, under these titles."""
            columns = [len(RIVALS) * space + metric for space in titles for metric in range(len(RIVALS))]
            metrics: list[Line] = [Span(metric.title, metric.name) for metric in RIVALS]
            rows = [
                [
                    one[0].dataset,
                    f"{one[0].covered:,}",
                    f"{one[0].total:,}",
                    *(_shown(one[at]) for at in columns),
                ]
                for one in benchmarks
            ]
            groups: list[tuple[Line, int]] = [
                ("", 1),
                ("items", 2),
                *((text, len(RIVALS)) for text in titles.values()),
            ]
            return Table(
                ["", "covered", "of", *metrics * len(titles)], rows, "lrr" + "r" * len(columns), [groups]
            )

        if len(self.headings) == 1:
            blocks: list[Block] = [heading(f"Human benchmarks: {self.headings[0]}"), table({0: "score"})]
        else:
            short = {space: title.partition(":")[0] for space, title in enumerate(self.headings)}
            blocks = [
                heading("Human benchmarks"),
                *(Paragraph(title, joined=True) for title in self.headings),
            ]
            blocks += [
                Alternatives([[table(short)], [table({space: title}) for space, title in short.items()]])
            ]
        blocks += map(Paragraph, dict.fromkeys(caveat.text for caveat in self.caveats.values()))
        notes = _notes([one[0] for one in benchmarks])
        if any(one.score is None for one in self.scores):
            notes.append("n/a: too few items are covered, or their ratings or measures are all alike.")
        return [*blocks, *(footnote(note, joined=bool(index)) for index, note in enumerate(notes))]


def _shown(one: Score) -> str:
    return "n/a" if one.score is None else f"{one.score:.3f}"


def _notes(firsts: list[Score]) -> list[str]:
    notes = [
        f"{listing([one.dataset for one in alike])}: {protocol.removesuffix(MATCHING)}."
        for protocol, alike in groupby(firsts, lambda one: one.protocol)
    ]
    notes.append(f"{MATCHING.lstrip('; ').capitalize()}.")
    for column, alike in groupby(firsts, lambda one: one.rating_column):
        if column is not None:
            notes.append(f"Ratings for {listing([one.dataset for one in alike])}: {quote(column)}.")
    for one in firsts:
        ways = {"by alias": one.by_alias, "from subwords": one.by_subwords}
        if parts := [f"{counted(count, 'item')} {way}" for way, count in ways.items() if count]:
            notes.append(f"{one.dataset} covers {listing(parts)}.")
        if missing := list(map(quote, one.missing_words)):
            notes.append(f"Not found for {one.dataset}: {some(missing, _MISSING_SHOWN)}.")
    return notes
