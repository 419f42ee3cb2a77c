"""Tells apart two models that have one name, as a/vectors.txt and b/vectors.txt do."""

from dataclasses import fields, replace
from pathlib import Path

from embexplore.spaces.base import BaseSpace


def folder_of(space: BaseSpace) -> Path | None:
    """The folder in which a model's name is that of a file or a folder. None if it is not named after one."""
    for path in space.model.files.paths:
        for place in (path, *path.parents):
            if place.name == space.name.partition("/")[0]:  # An archive's member is "models.zip/vectors.txt".
                return place.parent.absolute()
    return None


def named_apart(first: BaseSpace, second: BaseSpace) -> tuple[BaseSpace, BaseSpace]:
    """Where the names are the same, each gains the innermost folders, as many as it takes to differ."""
    one, other = folder_of(first), folder_of(second)
    if first.name != second.name or one is None or other is None or one == other:
        return first, second
    depth = 1
    while one.parts[-depth:] == other.parts[-depth:]:
        depth += 1
    return _in_folders(first, one.parts[-depth:]), _in_folders(second, other.parts[-depth:])


def _in_folders(space: BaseSpace, folders: tuple[str, ...]) -> BaseSpace:
    parts = {field.name: getattr(space, field.name) for field in fields(BaseSpace)}
    parts["model"] = replace(space.model, name=Path(*folders, space.name).as_posix())
    if space.preparation is not None:  # A part of a centred space is made from the space before it.
        parts["preparation"] = space.preparation._replace(
            before=_in_folders(space.preparation.before, folders)
        )
    return BaseSpace(**parts)
