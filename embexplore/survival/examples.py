"""Words worth looking at, each with how unusual it is."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

import numpy as np

from embexplore._support.checks import one_of, whole_number
from embexplore.display.blocks import Block, Line, Paragraph, Span, Table, footnote, heading
from embexplore.display.result import Record, Result
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.reduction import DEFAULT_METHOD, fit_options
from embexplore.reduction.method import Caveat
from embexplore.search.hits import overlap
from embexplore.spaces.base import BaseSpace
from embexplore.survival.sampling import DEFAULT_SAMPLE, Sampler, SampleSize
from embexplore.survival.sweep import neighbor_lists

ORDERS = {
    "disagreement": "Words on which the two metrics disagree most",
    "cosine-wins": "Words where cosine keeps most neighbours beyond distance",
    "euclidean-wins": "Words where distance keeps most neighbours beyond cosine",
    "typical": "Words that behave most like the median word",
}


@dataclass(frozen=True)
class Example:
    word: str
    agreement: float  # The share of its neighbours that both metrics pick, in the original space.
    cosine_kept: float
    euclidean_kept: float
    share_as_extreme: float  # Of the measured words, those that go at least as far in the asked direction.


@dataclass(frozen=True, repr=False)
class Examples(Result):
    by: str
    k: int
    after: str
    measured: int
    cosine_keeps_more: float
    same: float
    euclidean_keeps_more: float
    examples: list[Example]
    caveat: Caveat | None

    def to_dict(self) -> Record:
        return asdict(self) | {"caveat": None if self.caveat is None else self.caveat._asdict()}

    def rows(self) -> list[Record]:
        return [asdict(example) for example in self.examples]

    def blocks(self) -> list[Block]:
        def of_k(share: float) -> str:
            return f"{round(share * self.k)} of {self.k}"

        rarity = "this close" if self.by == "typical" else "as extreme"
        headers: list[Line] = ["word", "metrics agree", Span("cosine keeps", "cosine")]
        headers += [Span("Euclidean keeps", "euclidean"), rarity]
        rows = [
            [
                one.word,
                *map(of_k, (one.agreement, one.cosine_kept, one.euclidean_kept)),
                f"{one.share_as_extreme:.2%}",
            ]
            for one in self.examples
        ]
        caveats = [] if self.caveat is None else [Paragraph(self.caveat.text)]
        return [
            heading(ORDERS[self.by]),
            Table(headers, rows, "lrrrr") if rows else Paragraph("No measured word is like that."),
            Paragraph(
                f"Of the {self.measured:,} words measured ({self.after}), cosine keeps more neighbours for "
                f"{self.cosine_keeps_more:.0%}, as many for {self.same:.0%}, "
                f"and fewer for {self.euclidean_keeps_more:.0%}."
            ),
            *caveats,
            footnote(
                f"Agreement is in the original space. The last column is the share of words at least {rarity}."
            ),
        ]


def examples(
    space: BaseSpace,
    reduced: BaseSpace | Pairing | None = None,
    *,
    by: str = "disagreement",
    count: int = 10,
    k: int = 10,
    sample: SampleSize = DEFAULT_SAMPLE,
    queries: Iterable[str] | None = None,
    seed: int = 0,
) -> Examples:
    """The `count` words of a sample that go furthest `by` disagreement, cosine-wins, euclidean-wins or typical."""
    one_of("by", by, ORDERS)
    count, k = whole_number("count", count, 1), whole_number("k", k, 1)
    if reduced is None:
        reduced = space.reduced(DEFAULT_METHOD, fit_options(space.rows, None))
    pairing = pair_up(space, reduced)
    drawn = Sampler(pairing.before, seed, k).sample(sample, queries).queries
    words = drawn[np.argsort(drawn.ids)]
    before, after = (neighbor_lists(side, words, k) for side in (pairing.before, pairing.after))
    shares = np.vstack([overlap(*before), overlap(before, after)])  # agreement, cosine, Euclidean

    agreed, cosine, euclidean = counts = np.rint(shares * k)
    lead = cosine - euclidean
    off_median = sum(np.abs(values - np.median(values)) for values in (*counts, lead))
    reach = {"disagreement": k - agreed, "cosine-wins": lead, "euclidean-wins": -lead}.get(
        by, -np.asarray(off_median)
    )
    order = [i for i in np.argsort(-reach, kind="stable")[:count].tolist() if by == "typical" or reach[i] > 0]
    as_far = 1 - np.searchsorted(np.sort(reach), reach[order]) / len(words)
    chosen = words[np.array(order, np.int64)].labels()
    return Examples(
        by,
        k,
        pairing.after.title if pairing.is_reduction else f"against {pairing.after.name}",
        len(words),
        float(np.mean(lead > 0)),
        float(np.mean(lead == 0)),
        float(np.mean(lead < 0)),
        [
            Example(word, *values)
            for word, values in zip(chosen, np.vstack([shares[:, order], as_far]).T.tolist(), strict=True)
        ],
        pairing.after.caveat,
    )
