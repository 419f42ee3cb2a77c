"""Figures take a space or a study, and the two are easily mixed up with a comparison."""

from embexplore.errors import OptionError
from embexplore.space import Space
from embexplore.survival.results import Study


def check_space(space: object) -> None:
    _check("space", space, Space, "load() or space.reduce()")


def check_study(study: object) -> None:
    _check("study", study, Study, "study(space)")


def _check(name: str, value: object, kind: type, maker: str) -> None:
    if not isinstance(value, kind):
        raise OptionError(
            f"is of type {type(value).__name__}: give a {kind.__name__}, as {maker} returns.", option=name
        )
