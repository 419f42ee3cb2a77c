"""The formats with one record for each word: word2vec text and binary, CSV, and the projector's TSV."""

import gzip
import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import orjson

from embexplore._support.arrays import Float32, Ids
from embexplore.display.spreadsheet import as_text
from embexplore.writing.entries import Entries, Format, Write

NOT_UTF8 = r"[\ud800-\udfff]"

_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|\A\s|\s\Z|\A\Z')
# Readers round to float64 and then to float32. Only this float32's shortest spelling does not survive that.
_AWKWARD, _ITS_SHORTEST, _ITS_SAFE = np.float32(7.0385307e-26), b"7.038531e-26", b"7.0385307e-26"
_BYTES_KEPT = ("utf-8", "surrogateescape")

Pack = Callable[[bytes], bytes]
Numbers = Callable[[Float32], Iterable[bytes | memoryview]]


def _decimals(block: Float32, separator: str) -> list[memoryview]:
    """Each row as a line of the shortest decimals that give back the same float32."""
    text = orjson.dumps(block, option=orjson.OPT_SERIALIZE_NUMPY)  # [[1.5,2.0],[0.25,1e-7]]
    if (np.abs(block) == _AWKWARD).any():
        text = text.replace(_ITS_SHORTEST, _ITS_SAFE)
    chars = np.frombuffer(text, np.uint8)
    # Unlike the methods of bytes, NumPy lets the other threads go on.
    chars = chars - (chars == ord(",")).view(np.uint8) * np.uint8(ord(",") - ord(separator))
    ends = np.flatnonzero(chars == ord("]"))[:-1]
    chars[ends] = ord("\n")
    starts, view = [2, *(ends[:-1] + 3).tolist()], chars.data
    return [view[start : end + 1] for start, end in zip(starts, ends.tolist(), strict=True)]


def _raw_rows(block: Float32) -> list[bytes]:
    """The C tool's own readers need the newline that it puts after each vector. gensim skips it."""
    lines = np.full((len(block), block[0].nbytes + 1), ord("\n"), np.uint8)
    lines[:, :-1] = np.ascontiguousarray(block).view(np.uint8)
    rows: list[bytes] = lines.view(f"V{lines.shape[1]}").ravel().tolist()
    return rows


def _spelled(entries: Entries, keys: list[str]) -> list[str]:
    """The keys, such that one which did not decode will encode as the bytes that its file had."""
    undecoded = entries.space.model.undecoded

    def spelled(key: str) -> str:
        data = undecoded.get(key)
        # Bytes from a file in another encoding would be read back as some other word.
        if data is None or not key.startswith(data.decode("utf-8", "backslashreplace")):
            return key
        return data.decode(*_BYTES_KEPT)

    return list(map(spelled, keys)) if undecoded else keys


def _write_records(
    entries: Entries, file: BinaryIO, header: str, lead: Callable[[str], str], numbers: Numbers, pack: Pack
) -> None:
    def records(block: Float32, ids: Ids) -> bytes:
        keys = _spelled(entries, entries.space.vocabulary.take(ids))
        encoding, errors = _BYTES_KEPT
        leads = [text.encode(encoding, errors) for text in map(lead, keys)]
        return pack(b"".join(chain.from_iterable(zip(leads, numbers(block), strict=True))))

    file.write(pack(header.encode()))
    file.writelines(entries.matrix_blocks(records))


def _write_word2vec(numbers: Numbers, entries: Entries, file: BinaryIO, pack: Pack = bytes) -> None:
    _write_records(entries, file, "{} {}\n".format(*entries.shape), "{} ".format, numbers, pack)


def _write_csv(entries: Entries, file: BinaryIO, pack: Pack = bytes) -> None:
    def cell(key: str) -> str:
        text = as_text(key)
        return '"{}",'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else f"{text},"

    header = f"word,{','.join(map(str, range(entries.space.dims)))}\n"
    _write_records(entries, file, header, cell, partial(_decimals, separator=","), pack)


def _write_projector(entries: Entries, file: BinaryIO) -> None:
    file.writelines(entries.matrix_blocks(lambda block, _ids: b"".join(_decimals(block, "\t"))))


def write_words(entries: Entries, file: BinaryIO) -> None:
    file.writelines(
        "\n".join([*_spelled(entries, keys), ""]).encode(*_BYTES_KEPT) for keys in entries.key_batches()
    )


def _too_narrow(entries: Entries) -> str | None:
    if entries.space.dims == 1:
        return "vectors of 1 dimension, since the projector needs 2 or more"
    return None


def _metadata_file(path: Path, _entries: Entries | None) -> dict[Path, Write]:
    """``metadata.tsv`` for ``tensors.tsv``; ``NAME_metadata.tsv`` for ``NAME_tensor.tsv`` or ``NAME.tsv``."""
    own = path.with_name(f"{path.stem}_metadata.tsv")
    usual, replaced = re.subn(r"(?i)(^|_)tensors?$", r"\1metadata.tsv", path.stem)
    # The reader looks for `own` first, so an old one must not be left to stand in for the new words.
    return {path.with_name(usual) if replaced and not own.exists() else own: write_words}


def gzipped(plain: Format) -> Format:
    """A gzip file may be many members in a row, so each core compresses blocks of its own."""
    pack = partial(gzip.compress, compresslevel=1, mtime=0)  # Level 6 takes 7 times as long to save a tenth.
    return plain._replace(write=partial(plain.write, pack=pack))  # type: ignore[call-arg]


TEXT = Format(
    "word2vec text",
    partial(_write_word2vec, partial(_decimals, separator=" ")),
    unfit=rf"[ \t\r\n]|\A\Z|{NOT_UTF8}",
    guessed=True,
)
BINARY = Format(
    "word2vec binary",
    partial(_write_word2vec, _raw_rows),
    unfit=rf"[ \n]|\A\Z|{NOT_UTF8}",
    guessed=True,
)
CSV = Format("CSV", _write_csv, unfit=rf"\x00|{NOT_UTF8}", guessed=True)
PROJECTOR = Format(
    "projector TSV",
    _write_projector,
    # The projector skips blank lines, and readers of labels drop padding and a spreadsheet's quotes.
    unfit=rf'[\t\r\n]|\A[ \ufeff]| \Z|\A\s*\Z|\A"([^"]|"")+"\Z|{NOT_UTF8}',
    objection=_too_narrow,
    companions=_metadata_file,
    guessed=True,
)
