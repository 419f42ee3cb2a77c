"""The library's results as JSON for the page, and as files to download."""

import base64
import io
import json
from collections.abc import Iterable
from dataclasses import fields

from embexplore._support.text import quote, visible
from embexplore.analysis.compare import Comparison
from embexplore.analysis.plane import Plane, planes_of
from embexplore.display.blocks import Alternatives, Block, Line, Paragraph, Table, spans_of
from embexplore.display.result import Record
from embexplore.display.spreadsheet import write_csv
from embexplore.errors import EmbexploreError
from embexplore.survival.examples import Examples
from embexplore.survival.results import Study

MEDIA_TYPES = {
    "png": "image/png",
    "svg": "image/svg+xml",
    "pdf": "application/pdf",
    "csv": "text/csv",
    "json": "application/json",
}
_BACKGROUND_WORDS = 2_500


def shown(word: str) -> str:
    """A word as the page writes it: nothing in it may be invisible."""
    return visible(word) if word and word == word.strip(" ") else quote(word)


def comparison_record(comparison: Comparison) -> Record:
    planes = planes_of(comparison, most_others=_BACKGROUND_WORDS)
    words = {comparison.query, *(mark.word for side in planes for plane in side for mark in plane.marks)}
    return {
        "comparison": comparison.to_dict(),
        "planes": {
            name: [_plane_record(plane) for plane in side]
            for name, side in zip(comparison.sides, planes, strict=True)
        },
        "spellings": [[word, shown(word)] for word in sorted(words) if shown(word) != word],
    }


def _plane_record(plane: Plane) -> Record:
    return {field.name: getattr(plane, field.name) for field in fields(plane)} | {
        "heading": visible(plane.heading),
        "marks": [mark._asdict() for mark in plane.marks],
        # x, y, x, y, … Writing thousands of numbers as text would take a tenth of the answer's time.
        "others": base64.b64encode(plane.others.astype("<f8").tobytes()).decode(),
    }


def study_record(study: Study, examples: Examples) -> Record:
    return {
        "study": study.to_dict(),
        "verdict": [visible(paragraph) for paragraph in study.verdict.split("\n\n")],
        "tables": _block_records(study.tables()),
        "examples": examples.to_dict(),
        "example_blocks": _block_records(examples.blocks()),
    }


def failure_message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "Out of memory: start the explorer with --limit, to load fewer words."
    if isinstance(error, EmbexploreError):
        return visible(str(error))
    return "The explorer met a fault of its own: its terminal has the details."


def _block_records(blocks: Iterable[Block]) -> list[Record]:
    """The page cannot use `display.markup`, whose inline styles its security policy forbids."""
    records: list[Record] = []
    for block in blocks:
        if isinstance(block, Paragraph):
            records.append({"line": _spans(block.line)})
        else:
            records += map(_table_record, block.options[0] if isinstance(block, Alternatives) else [block])
    return records


def _table_record(table: Table) -> Record:
    return {
        "groups": [[[_spans(title), columns] for title, columns in group] for group in table.groups],
        "headers": [_spans(header) for header in table.headers],
        "rows": [[_spans(cell) for cell in row] for row in table.rows],
        "align": table.align,
    }


def _spans(line: Line) -> list[tuple[str, str]]:
    return [(visible(text), style) for text, style in spans_of(line)]


def file_bytes(result: Comparison | Study, extension: str) -> bytes:
    """What the command writes with --format or --plot."""
    if extension == "json":
        return (json.dumps(result.to_dict(), allow_nan=False) + "\n").encode()
    if extension == "csv":
        table = io.StringIO()
        write_csv(result.rows(), table)
        return table.getvalue().encode(errors="backslashreplace")
    from embexplore.plots.saving import figure_bytes

    return figure_bytes(result.plot(), extension)
