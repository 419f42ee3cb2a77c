"""What the page's controls set, read from a request."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from embexplore._support.checks import check_dims, check_seed, one_of, whole_number
from embexplore._support.text import quote
from embexplore.errors import OptionError
from embexplore.reduction import METHODS
from embexplore.reduction.rescaling import RESCALINGS

MOST_NEIGHBORS = 100
LONGEST_QUERY = 2_000
NO_RESCALING = "none"


@dataclass(frozen=True)
class Settings:
    query: str
    k: int
    seed: int
    # These three are None where a second model takes the reduction's place.
    dims: int | None = None
    method: str | None = None
    rescale: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The settings that a request may change."""
        return {f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None}

    def checked(self, width: int) -> "Settings":
        check_text("query", self.query)
        whole_number("k", self.k, 1, MOST_NEIGHBORS, why="the compare command takes more")
        check_seed(self.seed)
        if self.dims is not None:
            check_dims(self.dims, width)
            one_of("method", self.method, METHODS)
            one_of("rescale", self.rescale, (NO_RESCALING, *RESCALINGS))
        return self

    def changed_by(self, parameters: Mapping[str, str], width: int) -> "Settings":
        current = self.to_dict()
        changes: dict[str, Any] = {}
        for name, text in parameters.items():
            one_of("A parameter", name, current)
            is_number = isinstance(current[name], int) and re.fullmatch(r"-?[0-9]{1,18}", text)
            changes[name] = int(text) if is_number else check_text(name, text)
        return replace(self, **changes).checked(width)


def check_text(name: str, text: str) -> str:
    if len(text) > LONGEST_QUERY:
        raise OptionError(f"The {name} {quote(text)} is too long: give at most {LONGEST_QUERY:,} characters.")
    return text
