"""spaCy's ``vocab`` folder: a matrix, a map from hashed words to its rows, and the strings."""

import json
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from embexplore._support.text import counted
from embexplore.loading.contents import Contents, paired, row_spans
from embexplore.loading.formats import npy
from embexplore.loading.sources.source import Source

# spaCy gives these strings small fixed ids instead of hashes, and leaves them out of strings.json.
_RESERVED_RUNS = {
    1: """IS_ALPHA IS_ASCII IS_DIGIT IS_LOWER IS_PUNCT IS_SPACE IS_TITLE IS_UPPER LIKE_URL LIKE_NUM LIKE_EMAIL
        IS_STOP IS_OOV_DEPRECATED IS_BRACKET IS_QUOTE IS_LEFT_PUNCT IS_RIGHT_PUNCT IS_CURRENCY""",
    19: " ".join(f"FLAG{number}" for number in range(19, 64)),
    64: """ID ORTH LOWER NORM SHAPE PREFIX SUFFIX LENGTH CLUSTER LEMMA POS TAG DEP ENT_IOB ENT_TYPE HEAD
        SENT_START SPACY PROB LANG ADJ ADP ADV AUX CONJ CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ
        SYM VERB X EOL SPACE""",
    380: """PERSON NORP FACILITY ORG GPE LOC PRODUCT EVENT WORK_OF_ART LANGUAGE LAW DATE TIME PERCENT MONEY
        QUANTITY ORDINAL CARDINAL acomp advcl advmod agent amod appos attr aux auxpass cc ccomp complm conj
        cop csubj csubjpass dep det dobj expl hmod hyph infmod intj iobj mark meta neg nmod nn npadvmod nsubj
        nsubjpass num number oprd obj obl parataxis partmod pcomp pobj poss possessive preconj prep prt punct
        quantmod relcl rcmod root xcomp acl ENT_KB_ID MORPH ENT_ID IDX _""",
}
_MULTIPLIER = np.uint64(0xC6A4A7935BD1E995)
_SHIFT = np.uint64(47)


def recognises(source: Source) -> bool:
    return source.file_name == "vectors" and npy.recognises(source) and source.sibling("key2row") is not None


def read(source: Source) -> Contents:
    import msgpack

    settings = source.sibling("vectors.cfg")
    if settings and json.loads(settings.read()).get("mode") == "floret":
        raise source.error(
            "holds floret vectors, whose rows are hashed pieces of words: there is no list of words to "
            "search. Use a model with ordinary vectors."
        )
    row_by_key = msgpack.unpackb(_part(source, "key2row"), strict_map_key=False)
    if not row_by_key:
        raise source.error("is empty: this spaCy model has no word vectors. Use its _md or _lg version.")
    string_by_key = _string_by_key(json.loads(_part(source, "strings.json")))
    matrix = npy.StoredArray(source).as_matrix().mapped()

    # Rows are renumbered in the order of their first keys, which is that of frequency.
    place_by_row: dict[int, int] = {}
    words: list[str] = []
    aliases = {}
    for key, row in row_by_key.items():
        if (string := string_by_key.get(key)) is None:
            continue
        if (place := place_by_row.setdefault(row, len(words))) == len(words):
            words.append(string)
        else:
            aliases[string] = place
    if nameless := len(row_by_key) - len(words) - len(aliases):
        source.reading.note(f"Left out {counted(nameless, 'key')} that strings.json lacks.", warn=True)
    rows = np.fromiter(place_by_row, np.int64, len(words))
    if ((rows < 0) | (rows >= len(matrix))).any():
        raise ValueError("key2row names rows that it does not have")
    blocks = (matrix[rows[span]] for span in row_spans(len(rows), matrix.shape[1]))
    return Contents("spaCy", paired(words, blocks), len(words), aliases)


def _part(source: Source, name: str) -> bytes:
    file = source.sibling(name)
    if file is None:
        raise source.error(f"has no {name} beside it. Install or copy the whole spaCy model.")
    return file.read()


def _string_by_key(strings: list[str]) -> dict[int, str]:
    by_key = {
        key: name for first, run in _RESERVED_RUNS.items() for key, name in enumerate(run.split(), first)
    }
    by_length = defaultdict(list)
    for string in strings:
        by_length[len(string.encode("utf-8", "surrogatepass"))].append(string)
    for length, group in by_length.items():
        text = np.frombuffer("".join(group).encode("utf-8", "surrogatepass"), np.uint8)
        by_key.update(zip(_murmur(text.reshape(len(group), length)).tolist(), group, strict=True))
    return by_key


def _murmur(texts: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """MurmurHash64A, with seed 1, of each row of bytes."""
    count, length = texts.shape
    pieces = np.pad(texts, ((0, 0), (0, 8 - length % 8))).view("<u8").T
    hashes: NDArray[np.uint64] = np.full(count, length, np.uint64) * _MULTIPLIER ^ np.uint64(1)
    for piece in pieces[:-1]:
        mixed = piece * _MULTIPLIER
        hashes = (hashes ^ (mixed ^ mixed >> _SHIFT) * _MULTIPLIER) * _MULTIPLIER
    if length % 8:
        hashes = (hashes ^ pieces[-1]) * _MULTIPLIER
    hashes = (hashes ^ hashes >> _SHIFT) * _MULTIPLIER
    return hashes ^ hashes >> _SHIFT
