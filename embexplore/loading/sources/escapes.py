r"""Words with bytes that do not decode. They are kept as escapes, such as ``caf\xe9``, with their bytes."""

from collections import Counter
from collections.abc import Sequence

_ESCAPE = "\\x"


class Escaped(str):
    """A word with escapes, which carries the file's bytes from its reader to `Spellings`."""

    raw: bytes


def decode_words(raw_words: Sequence[bytes], encoding: str) -> tuple[list[str], list[Escaped]]:
    """All the words, and those of them that needed escapes."""
    words = [raw.decode(encoding, "backslashreplace") for raw in raw_words]
    escaped = []
    for row in _rows_with_escapes(words):
        try:
            raw_words[row].decode(encoding)
        except UnicodeError:
            words[row] = word = Escaped(words[row])
            word.raw = bytes(raw_words[row])
            escaped.append(word)
    return words, escaped


class Spellings:
    r"""Keeps apart words that differ in the file but read alike: the byte E9, and the four letters ``\xe9``.

    The first keeps its spelling, and later ones get ``#2``, ``#3`` and so on after it.
    """

    def __init__(self) -> None:
        self.undecoded: dict[str, bytes] = {}  # the bytes of every word that does not spell them
        self.renamed: list[str] = []
        self._names: dict[tuple[str, bytes | None], str] = {}
        self._taken: set[str] = set()
        self._clashes: Counter[str] = Counter()

    def distinct(self, words: Sequence[str]) -> Sequence[str]:
        """The same words, of which two are now equal only if they were in the file."""
        rows = _rows_with_escapes(words)
        if not rows:
            return words
        words = list(words)
        for row in rows:
            word = words[row]
            original = str(word), word.raw if isinstance(word, Escaped) else None
            if original not in self._names:
                self._names[original] = self._new_name(*original)
            words[row] = self._names[original]
        return words

    def _new_name(self, word: str, raw: bytes | None) -> str:
        name = word
        while name in self._taken:
            self._clashes[word] += 1
            name = f"{word}#{self._clashes[word] + 1}"
        self._taken.add(name)
        if name != word:
            self.renamed.append(name)
            self.undecoded[name] = word.encode("utf-8", "surrogatepass")
        if raw is not None:
            self.undecoded[name] = raw
        return name


def _rows_with_escapes(words: Sequence[str]) -> list[int]:
    if _ESCAPE not in "".join(words):
        return []
    return [row for row, word in enumerate(words) if _ESCAPE in word]
