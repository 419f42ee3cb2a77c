"""What an entry says about itself, and whether that answers a request."""

import json
import zlib
from pathlib import Path
from typing import Any, TypedDict

from embexplore.loading.cache.layout import RECORD
from embexplore.loading.sources.request import HUB_PREFIX, Request
from embexplore.loading.sources.stamps import Stamps, changed_paths

# Raise this when a reader would give another result for the same file, or a kept array changes meaning.
VERSION = 3

# What reading a damaged entry may raise.
DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError, EOFError)


class EntryRecord(TypedDict):
    identity: list[Any]
    source: str  # for the listing
    stamps: Stamps  # of every file that was read or looked for
    files: list[str]  # those that were read
    vector_file: str | None
    limit: int | None  # None if the entry has the whole file
    words: int
    dims: int
    format: str
    ngrams: dict[str, Any] | None  # `Ngrams.settings`
    undecoded: int  # how many words
    notes: list[str]
    warnings: list[str]


def read_record(folder: Path) -> EntryRecord:
    record: EntryRecord = json.loads((folder / RECORD).read_bytes())
    return record


def write_record(folder: Path, record: EntryRecord) -> None:
    (folder / RECORD).write_text(json.dumps(record), "ascii")


def full_location(request: Request) -> str:
    """Where the vectors are, from any working folder."""
    if request.location.startswith(HUB_PREFIX):
        return request.location
    return str(Path(request.location).absolute())


def identity(request: Request) -> list[Any]:
    """What entries must share with a request to answer it, apart from their limit."""
    labels = None if request.labels is None else str(Path(request.labels).absolute())
    return [*request._replace(location=full_location(request), labels=labels, name="", limit=None), VERSION]


def key(request: Request) -> str:
    text = ascii(identity(request)).encode()
    return f"{zlib.crc32(text):08x}{zlib.adler32(text):08x}"


def is_fresh(record: EntryRecord) -> bool:
    return not changed_paths(record["stamps"])


def answers(record: EntryRecord, request: Request) -> bool:
    whole_file_fits = record["limit"] is None and (request.limit or 0) >= record["words"]
    right_rows = record["limit"] == request.limit or whole_file_fits
    return right_rows and record["identity"] == identity(request) and is_fresh(record)
