"""Words on which cosine and Euclidean distance behave most unlike each other, or most typically."""

from dataclasses import dataclass

import numpy as np

from embexplore.display.blocks import Block, Line, Paragraph, Span, Table, footnote, heading
from embexplore.queries.pairing import Pairing
from embexplore.survival.examples.example import (
    Example,
    Examples,
    furthest,
    may_show,
    second_title,
    shares_as_extreme,
    shares_of,
)
from embexplore.survival.sampling import Sample

HEADINGS = {
    "disagreement": "Words on which the two metrics disagree most",
    "cosine-wins": "Words where cosine keeps most neighbours beyond distance",
    "euclidean-wins": "Words where distance keeps most neighbours beyond cosine",
    "typical": "Words that behave most like the median word",
}


@dataclass(frozen=True, repr=False)
class MetricExamples(Examples):
    cosine_keeps_more: float
    same: float
    euclidean_keeps_more: float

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
        return [
            heading(HEADINGS[self.by]),
            Table(headers, rows, "lrrrr") if rows else Paragraph("No measured word is like that."),
            Paragraph(
                f"Of the {self.measured:,} words measured ({self.after}), cosine keeps more neighbours for "
                f"{self.cosine_keeps_more:.0%}, as many for {self.same:.0%}, "
                f"and fewer for {self.euclidean_keeps_more:.0%}."
            ),
            *self.caveat_blocks(),
            footnote(
                f"Agreement is in the original space. The last column is the share of words at least {rarity}."
            ),
        ]


def metric_examples(pairing: Pairing, drawn: Sample, by: str, count: int, k: int) -> MetricExamples:
    ids = np.sort(drawn.queries.ids)
    shares = shares_of(pairing.before, pairing.after, ids, k)
    agreed, cosine, euclidean = np.rint(shares * k)
    lead = cosine - euclidean
    eligible = may_show(pairing.before, drawn)[ids]
    if by == "typical":
        off_median = [np.abs(values - np.median(values)) for values in (agreed, cosine, euclidean, lead)]
        reach = -np.sum(off_median, axis=0)
    else:
        reach = {"disagreement": k - agreed, "cosine-wins": lead, "euclidean-wins": -lead}[by]
        eligible &= reach > 0
    places = furthest(reach, eligible, count)
    words = pairing.before.vocabulary.take(ids[places])
    figures = np.vstack([shares[:, places], shares_as_extreme(reach, places)]).T.tolist()
    return MetricExamples(
        by=by,
        k=k,
        after=second_title(pairing),
        measured=len(ids),
        examples=[Example(word, *values) for word, values in zip(words, figures, strict=True)],
        caveat=pairing.after.caveat,
        cosine_keeps_more=float(np.mean(lead > 0)),
        same=float(np.mean(lead == 0)),
        euclidean_keeps_more=float(np.mean(lead < 0)),
    )
