"""How a tokenizer writes whole words, recognised from the tokens alone so that it survives any file format."""

import unicodedata
from collections.abc import Container, Sequence
from typing import NamedTuple

# Real tables mark a fifth of their tokens or more. In a vocabulary of words, the same signs are strays.
_LEAST_MARKED_SHARE = 0.05
_FEWEST_MARKED = 2
_LEAST_BYTE_LEVEL_SHARE = 0.98  # Tokens that were added after training may hold any character.
# These scripts put no space between words, so a word's token needs no mark.
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")

# Byte-level BPE writes a printable byte as its Latin-1 character, and the other 68 as U+0100 and onward.
_UNPRINTABLE_BYTES = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
_LETTER_OF_BYTE = {byte: 0x100 + place for place, byte in enumerate(_UNPRINTABLE_BYTES)}
_BYTE_OF_LETTER = {letter: byte for byte, letter in _LETTER_OF_BYTE.items()}
_LAST_BYTE_LETTER = chr(max(_BYTE_OF_LETTER))


class TokenScheme(NamedTuple):
    start: str = ""  # The mark before a token that starts a word,
    end: str = ""  # after one that ends a word,
    continuation: str = ""  # or before one that continues a word.
    byte_level: bool = False  # Each byte of UTF-8 is one letter, so that 'é' is 'Ã©'.

    @property
    def mark(self) -> str:
        return self.end or self.start or self.continuation

    def is_marked(self, token: str) -> bool:
        return token.endswith(self.mark) if self.end else token.startswith(self.mark)

    def spelling(self, text: str) -> str:
        """The text in this tokenizer's letters, with no mark."""
        if not self.byte_level:
            return text
        return text.encode("utf-8", "surrogatepass").decode("latin-1").translate(_LETTER_OF_BYTE)

    def tokens_for(self, word: str) -> list[str]:
        """The tokens that would stand for the whole word, the best first."""
        bare = self.spelling(word)
        marked = self.start + bare + self.end
        return [marked, bare] if _is_unspaced(word) else [marked]

    def word_of(self, token: str) -> str | None:
        """The whole word that a token stands for. None for a piece of a word, and for white space."""
        is_whole = not self.is_marked(token) if self.continuation else self.is_marked(token)
        word = token.removeprefix(self.start).removesuffix(self.end)
        if self.byte_level:
            try:
                word = word.translate(_BYTE_OF_LETTER).encode("latin-1").decode("utf-8")
            except UnicodeError:
                return None
        if not word or word != word.strip():
            return None
        return word if is_whole or _is_unspaced(word) else None


BYTE_LEVEL_BPE = TokenScheme(start="Ġ", byte_level=True)
SENTENCEPIECE = TokenScheme(start="▁")
WORDPIECE = TokenScheme(continuation="##")
END_OF_WORD = TokenScheme(end="</w>")


def recognise_scheme(sample: Sequence[str], keys: Container[str]) -> TokenScheme | None:
    """The scheme of a token table, from a fair `sample` of its `keys`. None for a vocabulary of words."""
    enough = max(_FEWEST_MARKED, _LEAST_MARKED_SHARE * len(sample))
    text = "".join(sample)
    schemes = [one for one in (BYTE_LEVEL_BPE, SENTENCEPIECE, END_OF_WORD, WORDPIECE) if one.mark in text]
    if not schemes:
        return None
    counts = {scheme: len(list(filter(scheme.is_marked, sample))) for scheme in schemes}
    scheme = max(schemes, key=counts.__getitem__)
    if counts[scheme] < enough:
        return None
    if scheme is BYTE_LEVEL_BPE:  # Ġ is also a Maltese capital, but Maltese has letters that no byte has.
        fitting = [token for token in sample if max(token, default="") <= _LAST_BYTE_LETTER]
        return scheme if len(fitting) >= _LEAST_BYTE_LEVEL_SHARE * len(sample) else None
    if scheme is END_OF_WORD and all(chr(letter) in keys for letter in _BYTE_OF_LETTER):
        return scheme._replace(byte_level=True)  # CLIP's kind.
    return scheme


def _is_unspaced(word: str) -> bool:
    return not word[:1].isascii() and unicodedata.name(word[0], "").startswith(_UNSPACED_SCRIPTS)
