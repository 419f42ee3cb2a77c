"""Figures take a space or a study, and the two are easily mixed up with a comparison."""

from embexplore.errors import OptionError
from embexplore.spaces.base import BaseSpace
from embexplore.survival.results import Study


def check_space(space: object) -> None:
    _check("space", space, BaseSpace, "a Space, as load() or space.reduce() returns")


def check_study(study: object) -> None:
    _check("study", study, Study, "a Study, as study(space) returns")


def _check(name: str, value: object, kind: type, wanted: str) -> None:
    if not isinstance(value, kind):
        raise OptionError(f"is of type {type(value).__name__}: give {wanted}.", option=name)
