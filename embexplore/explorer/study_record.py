"""A study as JSON for the page."""

from collections.abc import Iterable

from embexplore._support.text import visible
from embexplore.display.blocks import Alternatives, Block, Paragraph
from embexplore.display.markup import Element, elements
from embexplore.display.result import Record
from embexplore.queries.lookup import query_for
from embexplore.reduction.rescaling import RESCALINGS
from embexplore.survival.examples import Examples
from embexplore.survival.prose import detail_paragraphs
from embexplore.survival.results import Study
from embexplore.vectors.vocabulary import Vocabulary


def study_record(study: Study, examples: Examples, vocabulary: Vocabulary) -> Record:
    return {
        "study": study.to_dict(),
        "verdict": [visible(paragraph) for paragraph in study.verdict.split("\n\n")],
        "panels": _panels(study),
        "summary": _layouts(study.summary()),
        "prose": _layouts(map(Paragraph, detail_paragraphs(study))),
        "tables": _layouts(study.tables()),
        "examples": examples.to_dict(),
        "example_queries": [query_for(vocabulary, example.word) for example in examples.examples],
        "example_blocks": _layouts(examples.blocks()),
    }


def _layouts(blocks: Iterable[Block]) -> list[list[list[Element]]]:
    """Each block's ways to be shown, widest first. The page takes the first that fits."""
    return [
        [elements(option) for option in block.options]
        if isinstance(block, Alternatives)
        else [elements([block])]
        for block in blocks
    ]


def _panels(study: Study) -> list[Record]:
    """The curves have one for each method. The controls come last."""
    rivals = {row.method for row in study.rivals}
    panels = []
    for name, (first, *_) in study.by_method.items():
        title = (
            name if first.rescale is None else f"{name.removesuffix('+rescale')}, {RESCALINGS[first.rescale]}"
        )
        panels.append({"name": name, "title": title, "is_control": name not in rivals})
    return sorted(panels, key=lambda panel: panel["is_control"])
