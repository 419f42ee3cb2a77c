"""Some queries' comparisons at a ladder of widths, as a page to save or to show in a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from html import escape
from numbers import Integral
from os import PathLike

from markupsafe import Markup

from embexplore._support.arrays import Ids
from embexplore._support.atomic import atomic_file, writable_path
from embexplore._support.ledger import Inputs
from embexplore._support.text import listing, quote, some, visible
from embexplore.analysis.compare import Comparison, compare_in, listed_rows
from embexplore.codecs import DEFAULT_CODEC
from embexplore.codecs.rounded import RoundedRows
from embexplore.display import markup
from embexplore.display.blocks import Alternatives, Block
from embexplore.display.result import Record
from embexplore.errors import QueryError
from embexplore.explorer.answers import FEWEST_DOTS, MOST_DOTS, comparison_record, shown
from embexplore.explorer.sharing.document import document
from embexplore.explorer.sharing.ladder import Ladder
from embexplore.explorer.sharing.limits import check_k, check_queries
from embexplore.feedback import progress
from embexplore.loading.sources.request import HUB_PREFIX
from embexplore.queries.lookup import query_for
from embexplore.queries.pairing import Pairing, pair_up
from embexplore.queries.query import Query, QueryLike
from embexplore.spaces.base import BaseSpace

_ROLE = "the page"
# The planes' grey dots are most of a file, so its answers share this many.
_ALL_DOTS = 25_000
_FRAME_STYLE = "width:100%;height:860px;border:1px solid #8884;border-radius:6px;resize:vertical"


@dataclass(frozen=True, repr=False, eq=False)
class ComparisonPage:
    html: str
    comparisons: list[Comparison]  # One for each query, at the width that the page opens on.
    widths: list[int]

    def save(self, path: str | PathLike[str]) -> None:
        """A file of that name is replaced, whole or not at all, unless a model was read from it."""
        read = [file for space in self.comparisons[0].pairing.given for file in space.model.files.paths]
        with atomic_file(path, force=True, role=_ROLE, inputs=Inputs(tuple(read))) as file:
            file.write(self.html.encode())

    def __repr__(self) -> str:
        queries = some([quote(comparison.query) for comparison in self.comparisons], 3)
        return f"<ComparisonPage of {queries}, at the widths {listing([*map(str, self.widths)])}>"

    def _repr_html_(self) -> str:
        """The frame keeps the page and the notebook apart. A viewer that removes frames still has the tables."""
        return (
            f'<iframe title="embexplore" sandbox="allow-scripts" style="{_FRAME_STYLE}" '
            f'srcdoc="{escape(self.html)}"></iframe>\n'
            f"<details><summary>The lists as a table</summary>{markup.render(_blocks(self.comparisons))}</details>"
        )


def check_page_path(path: str | PathLike[str]) -> None:
    """Call it before long work, so that a bad name or place fails at once."""
    writable_path(path, force=True, role=_ROLE)


def compare_page(
    original: BaseSpace,
    reduced: BaseSpace | Pairing,
    queries: "QueryLike | Iterable[QueryLike]",
    k: int = 10,
    *,
    among: Iterable[str] | None = None,
    widths: Iterable[int] | None = None,
) -> ComparisonPage:
    """`compare` for one query or a list of them, as a page with the explorer's view.

    If `reduced` is a reduction of `original`, a slider repeats it at `widths`: by default a ladder from 2 to the
    full width or, for a slow method, the widths that are fitted already.
    """
    given = check_queries(queries)
    pairing = pair_up(original, reduced)
    return page_of(pairing, given, k, listed_rows(pairing, among), widths)


def page_of(
    pairing: Pairing, queries: list[QueryLike], k: int, among: Ids | None, widths: Iterable[int] | None
) -> ComparisonPage:
    """`compare_page`, with the listed words looked up already."""
    public = _without_folders(pairing)
    k, ladder = check_k(k), Ladder(public, widths)
    asked = _by_name(pairing, queries)
    # These come first: a query that cannot be answered as it was asked must not wait for the other widths.
    opening = {name: compare_in(public, query, k, among) for name, query in asked.items()}
    comparisons = list(opening.values())
    return ComparisonPage(_html(comparisons, ladder, _answers(opening, ladder)), comparisons, ladder.widths)


def _without_folders(pairing: Pairing) -> Pairing:
    """Two models of one name are told apart by their folders, which are not for others to see."""

    def renamed(space: BaseSpace) -> BaseSpace:
        if space.name.startswith(HUB_PREFIX):
            return space
        return replace(space, model=replace(space.model, name=space.name.rpartition("/")[2]))

    if pairing.is_reduction:
        return pairing
    return replace(pairing, before=renamed(pairing.before), after=renamed(pairing.after))


def _answers(opening: dict[str, Comparison], ladder: Ladder) -> dict[str, list[Record]]:
    """Each query's answer at each width. An axis's other end counts as a query."""
    ends: dict[str, Comparison] = {}
    for name, comparison in opening.items():
        ends[name] = comparison
        if comparison.opposite is not None:
            ends.setdefault(comparison.opposite.query, comparison.opposite)
    count = len(ladder.widths) * len(ends)
    dots = max(FEWEST_DOTS, min(MOST_DOTS, _ALL_DOTS // count))
    answers: dict[str, list[Record]] = {name: [] for name in ends}
    with progress("Making the page", count) as advance:
        for dims in ladder.widths:
            pairing = ladder.at(dims)
            for name, end in ends.items():
                try:
                    answers[name].append(_answer(end.repeated_in(pairing), dots))
                except QueryError as error:  # In very few dimensions, a query may be a zero vector.
                    answers[name].append({"error": visible(str(error))})
                advance(1)
    return answers


def _by_name(pairing: Pairing, queries: list[QueryLike]) -> dict[str, Query]:
    """A query's name is the text that asks for it, which is also what a list's link to a word holds."""
    asked: dict[str, Query] = {}
    for query in queries:
        resolved = pairing.resolve(query)
        name = resolved.label
        if isinstance(query, Integral) and pairing.given_ids is None:
            name = query_for(pairing.before.vocabulary, name)
        elif resolved.vector is not None and name in asked:  # Its label has only its first numbers.
            name = f"{name} {len(asked) + 1}"
        asked[name] = resolved
    return asked


def _answer(comparison: Comparison, dots: int) -> Record:
    record = comparison_record(comparison, most_others=dots)
    before, after = comparison.pairing.before, comparison.pairing.after
    if isinstance(after.rows, RoundedRows) and not isinstance(before.rows, RoundedRows):
        sizes = {
            "original": DEFAULT_CODEC.default_size(before.dims),
            "reduced": after.rows.codec.bytes_per_word,
        }
        record["sizes"] = sizes
    return record


def _html(comparisons: list[Comparison], ladder: Ladder, answers: dict[str, list[Record]]) -> str:
    first, step = comparisons[0], ladder.derivation
    pairing = first.pairing
    facts = [first.searched]
    if step is not None and step.method is not None and step.method.uses_seed:
        facts.append(f"seed {step.options.seed}")
    data = {
        "against": None if pairing.is_reduction else visible(pairing.after.name),
        "dims": pairing.after.dims,
        "widths": ladder.widths,
        "queries": [{"name": name, "shown": shown(name), "answers": each} for name, each in answers.items()],
    }
    tables = Markup(markup.render(map(_narrowest, _blocks(comparisons))))  # The renderer escapes every word.
    return document(data, facts=visible(" · ".join(facts)), tables=tables)


def _blocks(comparisons: list[Comparison]) -> list[Block]:
    return [block for comparison in comparisons for block in comparison.blocks()]


def _narrowest(block: Block) -> Block:
    """A page that runs no scripts is most often a preview on a phone."""
    return Alternatives(block.options[-1:]) if isinstance(block, Alternatives) else block
