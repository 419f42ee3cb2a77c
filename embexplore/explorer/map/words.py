"""One word on the map: its true neighbours, and which of them the second space keeps."""

import numpy as np

from embexplore._support.checks import whole_number
from embexplore._support.text import visible
from embexplore.analysis.compare import compare
from embexplore.display.result import Record
from embexplore.explorer.answers import shown
from embexplore.explorer.session import Session
from embexplore.explorer.settings import Settings
from embexplore.queries.lookup import query_for
from embexplore.queries.query import QueryLike, row_queries
from embexplore.vectors.metrics import RIVALS


def word_record(session: Session, settings: Settings, row: str | None) -> Record:
    """For the dot with this `row` or, without one, for the settings' query."""
    space = session.searched
    query: QueryLike = settings.query
    text = settings.query
    if row is not None:
        number = whole_number(
            "row", int(row) if row.isdecimal() and len(row) < 19 else row, 0, len(space) - 1
        )
        (query,) = row_queries(space, np.array([number]))
        text = query_for(space.vocabulary, query.label)

    if session.unfitted(settings):  # Then nothing is known to be lost.
        comparison = compare(space, space, query, settings.k)
    else:
        comparison = compare(session.space, session.second(settings), query, settings.k)

    neighbors = {}
    for metric in RIVALS:
        found, lost = comparison.original.by(metric), comparison.lost(metric)
        neighbors[metric.name] = [
            {"row": one, "word": shown(word), "query": query_for(space.vocabulary, word), "lost": one in lost}
            for one, word in zip(found.ids, found.words, strict=True)
        ]
    asked = comparison.asked
    return {
        "word": shown(asked.label),
        "query": text,
        "is_word": asked.is_word,
        "row": asked.terms[0].row if asked.is_word else None,
        "neighbors": neighbors,
        "is_measured": session.unfitted(settings) is None,
        "notices": [visible(remark.text) for remark in comparison.remarks if remark.kind != "caveat"],
    }
