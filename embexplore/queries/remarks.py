"""What must be said beside an answer: how its words were read, and what its space was fitted for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from embexplore._support.text import counted
from embexplore.display.blocks import Block, Paragraph
from embexplore.display.result import Record
from embexplore.feedback import notice
from embexplore.spaces.base import BaseSpace

Kind = Literal["subwords", "borrowed", "respelt", "token", "piece", "caveat"]

_MOST_OF_A_KIND = 3  # sentences in a table or a figure
# The rest of each kind are counted, as in "5 more words are read as tokens".
_COUNTED_AS = {
    "subwords": "built from subwords",
    "borrowed": "given other words' vectors",
    "respelt": "read in another case or form",
    "token": "read as tokens",
    "piece": "read as pieces of words",
}


class Remark(NamedTuple):
    kind: Kind
    text: str  # Whole sentences.
    word: str | None = None  # As it was typed.
    used: str | None = None  # The key whose vector stood for it.
    figures: Mapping[str, float] | None = None  # The numbers in a caveat.


def remarks_on(about_words: Iterable[Remark], *spaces: BaseSpace) -> tuple[Remark, ...]:
    """All that an answer has to say, each thing once: about its words, and then about its spaces."""
    caveats = [space.caveat for space in spaces if space.caveat is not None]
    remarks = [*about_words, *(Remark("caveat", caveat.text, figures=caveat.figures) for caveat in caveats)]
    return tuple({remark.text: remark for remark in remarks}.values())


def give_notice(remarks: Iterable[Remark]) -> None:
    """For those who take only the words or the numbers. A whole word's token is no surprise, and gets none."""
    for remark in remarks:
        if remark.kind != "token":
            notice(remark.text)


def built_from_subwords(remarks: Iterable[Remark]) -> list[str]:
    return [str(remark.word) for remark in remarks if remark.kind == "subwords"]


def remark_records(remarks: Iterable[Remark]) -> list[Record]:
    """For JSON."""
    return [remark._asdict() for remark in remarks]


def remark_column(remarks: Iterable[Remark]) -> Record:
    """For each row of a CSV: a column that is there only if there is something to say about a word."""
    texts = [remark.text for remark in remarks if remark.word is not None]
    return {"remarks": " ".join(texts)} if texts else {}


def remark_paragraphs(remarks: Sequence[Remark]) -> list[str]:
    """For a table or a figure: a paragraph for each kind."""
    paragraphs = []
    for kind in dict.fromkeys(remark.kind for remark in remarks):
        alike = [remark for remark in remarks if remark.kind == kind]
        sentences = [remark.text for remark in alike]
        further_words = {remark.word for remark in alike[_MOST_OF_A_KIND:]}
        if len(further_words) > 1:
            sentences[_MOST_OF_A_KIND:] = [
                f"{counted(len(further_words), 'more word')} are {_COUNTED_AS[kind]}."
            ]
        paragraphs.append(" ".join(sentences))
    return paragraphs


def remark_blocks(remarks: Sequence[Remark]) -> list[Block]:
    return [Paragraph(text, joined=place > 0) for place, text in enumerate(remark_paragraphs(remarks))]
