"""Users' words as type: a font that has their glyphs, their width, and lines that fit."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from embexplore._support.text import quote, some, visible
from embexplore.feedback import notice
from embexplore.plots.style import FONT

LONGEST_LABEL = 28  # characters
_NAMED_IN_NOTICE = 5


def shortened(word: str, most: int = LONGEST_LABEL) -> str:
    """Cut in the middle, since decorated words such as ``/c/en/cat`` often differ only at the end."""
    return word if len(word) <= most else f"{word[: most // 2]}…{word[-(most - most // 2 - 1) :]}"


class Lettering:
    """The type of one figure. Use it within `styled`."""

    def __init__(self) -> None:
        self._undrawable: dict[str, None] = {}

    def typeset(self, text: str, size: float, *, bold: bool = False) -> tuple[str, FontProperties]:
        """One line as it will be drawn, and its font. A character that no font has is spelt out."""
        text = visible(text)
        families = {char: _family_with(char) for char in text if not char.isascii()}
        if missing := {char for char, family in families.items() if family is None}:
            self._undrawable |= dict.fromkeys(
                word.strip("',.:()") for word in text.split() if missing & set(word)
            )
            text = "".join(
                char.encode("unicode_escape").decode() if char in missing else char for char in text
            )
        names = list(dict.fromkeys([FONT, *filter(None, families.values())]))
        # Few fonts for other scripts have a bold face, and matplotlib complains of each that has none.
        has_bold = all(_family_with(char, "bold") == FONT for char in families if char not in missing)
        return text, FontProperties(family=names, size=size, weight="bold" if bold and has_bold else "normal")

    def width(self, text: str, size: float, *, bold: bool = False) -> float:
        """In points."""
        return _width(*self.typeset(text, size, bold=bold))

    def fitted(self, text: str, size: float, room: float, *, bold: bool = False) -> str:
        """The text, shortened until it is no wider than `room`."""
        shown = text
        while len(shown) > 3 and (width := self.width(shown, size, bold=bold)) > room:
            shown = shortened(text, max(3, min(len(shown) - 1, int(len(shown) * room / width))))
        return shown

    def wrapped(self, text: str, size: float, room: float) -> list[str]:
        space = self.width("n n", size) - self.width("nn", size)
        lines: list[list[str]] = []
        left = 0.0
        for word in (self.fitted(word, size, room) for word in text.split(" ")):
            width = self.width(word, size)
            if not lines or width > left:
                lines.append([])
                left = room
            lines[-1].append(word)
            left -= width + space
        return [" ".join(line) for line in lines]

    def report_missing_glyphs(self) -> None:
        if words := [quote(word) for word in self._undrawable]:
            notice(
                f"No installed font can draw {some(words, _NAMED_IN_NOTICE)}, so the figure shows "
                "character codes: install a font for that script, such as one of the Noto family."
            )


@lru_cache(maxsize=4096)
def _width(text: str, font: FontProperties) -> float:
    return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


@cache
def _family_with(char: str, weight: Literal["normal", "bold"] = "normal") -> str | None:
    if ord(char) in _characters_of(FONT, weight):
        return FONT
    if weight != "normal":
        return None
    return next((family for family in _other_families() if ord(char) in _characters_of(family, weight)), None)


@cache
def _characters_of(family: str, weight: Literal["normal", "bold"]) -> frozenset[int]:
    try:
        path = fontManager.findfont(FontProperties(family=[family], weight=weight), fallback_to_default=False)
        font: FT2Font = font_manager.get_font(path)
        # The font may come with a stand-in that has a box for every character, but its own map is only its own.
        return frozenset(font.get_charmap()) if font.scalable else frozenset()
    except (OSError, RuntimeError, ValueError):
        return frozenset()


@cache
def _other_families() -> list[str]:
    """Installed families with a regular face, the likeliest to match ours first."""
    # matplotlib lists the fonts once and keeps that list, so it misses those installed or removed since.
    listed = {Path(entry.fname) for entry in fontManager.ttflist}
    for path in sorted({Path(found) for found in font_manager.findSystemFonts()} - listed):
        try:
            fontManager.addfont(path)
        except (OSError, RuntimeError, ValueError):
            continue
    present = [entry for entry in fontManager.ttflist if Path(entry.fname).is_file()]
    regular = {entry.name for entry in present if entry.style == "normal" and entry.weight == 400}
    # "Last Resort" fonts hold only placeholders, and TeX's put their symbols at other characters' codes.
    usable = [
        name
        for name in regular
        if "lastresort" not in name.lower().replace(" ", "") and not name.startswith("cm")
    ]
    return sorted(usable, key=lambda name: ("Sans" not in name, "Mono" in name, name))
