"""What gensim's ``save`` writes (``.kv``, ``.model``), from version 0.12 on."""

import re
from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from embexplore._support.text import counted, visible
from embexplore.loading.contents import Contents, WordBlock, check_matrix, in_blocks, paired
from embexplore.loading.formats import _pickles, npy, npz
from embexplore.loading.formats.fasttext import checked_ngrams
from embexplore.loading.sources.source import Source
from embexplore.loading.subwords import Ngrams
from embexplore.loading.tables.plain_data import is_pickle


def recognises(source: Source) -> bool:
    """A pickle names the class of its outermost object first."""
    return is_pickle(source) and re.search(rb"gensim\.\w", source.peek(128)) is not None


def read(source: Source) -> Contents:
    saved = _Saved(source)
    words = saved.words()
    ngrams = saved.ngrams()
    # gensim 4 leaves out fastText's finished vectors, since they follow from the rest.
    unfinished = not saved.has("vectors") and not saved.has("syn0") and saved.has("vectors_vocab")
    matrix = saved.matrix("vectors_vocab") if unfinished else saved.matrix("vectors", "syn0")
    if len(matrix) < len(words):
        raise source.error(
            f"has {counted(len(words), 'word')} but {counted(len(matrix), 'vector')}. Save it again."
        )
    blocks = paired(words, in_blocks(matrix[: len(words)]))
    if unfinished and ngrams:
        blocks = _blended(blocks, ngrams)
    return Contents("gensim", blocks, len(words), ngrams=ngrams)


def _blended(blocks: Iterator[WordBlock], ngrams: Ngrams) -> Iterator[WordBlock]:
    return ((words, ngrams.blend(words, rows)) for words, rows in blocks)


class _Saved:
    """The attributes of the saved word vectors, whether they are the whole pickle or its ``wv``."""

    def __init__(self, source: Source) -> None:
        self._source = source
        model = _pickles.attributes(_pickles.load(source))
        inner = next((name for name in ("wv", "kv") if _pickles.attributes(model.get(name))), None)
        self._attributes = _pickles.attributes(model[inner]) if inner else model
        self._prefix = f"{source.file_name}.{inner}" if inner else source.file_name
        if "dv" in model or "docvecs" in model:
            source.reading.note("Read the word vectors. For the documents', save model.dv on its own.")

    def words(self) -> list[str]:
        for name in ("index_to_key", "index2word", "index2entity"):
            if keys := self._attributes.get(name):
                while isinstance(keys, list) and keys and keys[-1] is None:  # places set aside, never used
                    keys.pop()
                return _pickles.as_words(keys, self._source)
        raise self._source.error(
            "is a pickle with no gensim word vectors in it. Save a KeyedVectors, or use Space(words, matrix)."
        )

    def has(self, name: str) -> bool:
        return self._attributes.get(name) is not None or self._is_apart(name)

    def matrix(self, *names: str) -> NDArray[Any]:
        """The first of these arrays that was saved, inside the pickle or beside it."""
        for name in names:
            if self._is_apart(name):
                return self._beside(name)
            if (matrix := _pickles.as_array(self._attributes.get(name))) is not None:
                check_matrix(matrix.shape, matrix.dtype, self._source.error)
                return matrix
        raise self._source.error("has words but no vectors. Train the model, then save it again.")

    def ngrams(self) -> Ngrams | None:
        shortest, longest, buckets = (
            _pickles.as_value(self._attributes.get(name)) for name in ("min_n", "max_n", "bucket")
        )
        if buckets == 0 or not any(map(self.has, ("vectors_ngrams", "syn0_ngrams", "syn0_all"))):
            return None
        if not self._attributes.get("compatible_hash") or self._attributes.get("hash2index"):
            self._source.reading.note("Left out the subwords, which an old gensim stored in its own way.")
            return None
        return checked_ngrams(self.matrix("vectors_ngrams"), shortest, longest)

    def _is_apart(self, name: str) -> bool:
        return any(item in (name, name.encode()) for item in self._attributes.get("__numpys") or ())

    def _beside(self, name: str) -> NDArray[Any]:
        compressed = self._source.file_name.endswith((".gz", ".bz2"))
        wanted = f"{self._prefix}.{name}.{'npz' if compressed else 'npy'}"
        file = self._source.sibling(wanted)
        if file is None:
            raise self._source.error(
                f"keeps its vectors in a second file, {visible(wanted)}, which is missing. "
                "Put the two in one folder, and name the first."
            )
        with file.blamed():
            array = npz.stored_arrays(file)["val"] if compressed else npy.StoredArray(file)
            return array.as_matrix().mapped()
