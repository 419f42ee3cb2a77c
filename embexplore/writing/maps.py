"""A space's fitted map as plain arrays, to carry new vectors of the original model into it."""

from pathlib import Path
from typing import Any

import numpy as np

from embexplore._support.atomic import PathLike, atomic_file, writable_path
from embexplore._support.text import quote
from embexplore.codecs.rounded import RoundedRows
from embexplore.errors import OptionError
from embexplore.reduction import no_map_message
from embexplore.reduction.projection import ProjectedRows, Projection
from embexplore.spaces.base import BaseSpace
from embexplore.vectors.rows import MatrixRows

_ROLE = "the projection"


def save_projection(space: BaseSpace, path: PathLike, *, force: bool = False) -> Path:
    """Write the arrays that take a vector x, as the original model has it, to its place y in `space`:

    Subtract `center`. If `normalize`, scale x to length 1. Then y = (x − `mean`) @ `axes`. If `rescale` is
    "unit", scale y to length 1; if it is "original", to the length of x.
    """
    target = check_projection_target(path, force=force)
    arrays = _arrays(space)
    with atomic_file(target, force=force, role=_ROLE, inputs=space.model.files) as file:
        np.savez(file, **arrays)
    return target


def check_projection_target(path: PathLike, *, force: bool = False) -> Path:
    """Fail now if `save_projection` would refuse this name."""
    target = writable_path(path, force=force, role=_ROLE)
    if target.suffix.lower() != ".npz":
        raise OptionError(
            f"A projection is saved as NumPy arrays: end the name {quote(target.name)} in .npz."
        )
    return target


def _arrays(space: BaseSpace) -> dict[str, Any]:
    if (reduction := space.origin.reduction) is not None:
        raise OptionError(no_map_message(reduction.method))
    steps, width = _steps(space), space.model.matrix.shape[1]
    # --center and --normalize make a first step that keeps every coordinate.
    is_preparation = steps[0].axes is None and steps[0].dims == width and steps[0].rescale != "original"
    first = steps.pop(0) if is_preparation else Projection(width)
    rescale = steps[-1].rescale if steps else None
    if any(step.rescale for step in steps[:-1]) or (rescale == "original" and len(steps) > 1):
        raise _no_map(space, "it sets lengths between its steps: reduce once, from the vectors as loaded")

    mean, axes = np.zeros(width), None
    for step in steps:
        if step.mean is not None:
            mean += step.mean if axes is None else step.mean @ np.linalg.pinv(axes)
        axes = step.as_matrix(width) if axes is None else axes @ step.as_matrix(axes.shape[1])
    return {
        "center": np.zeros(width) if first.mean is None else first.mean,
        "normalize": first.rescale == "unit",
        "mean": mean,
        "axes": np.eye(width) if axes is None else axes,
        "rescale": rescale or "none",
    }


def _steps(space: BaseSpace) -> list[Projection]:
    """From the model's own vectors onwards. Rounding is a matter of storage, and no part of the map."""
    steps, rows = [], space.rows
    while isinstance(rows, ProjectedRows | RoundedRows):
        steps += [rows.projection] if isinstance(rows, ProjectedRows) else []
        rows = rows.parent
    if not (isinstance(rows, MatrixRows) and rows.matrix() is space.model.matrix):
        raise _no_map(space, "a transformer made it: use a method such as svd, or keep the transformer")
    if not steps:
        raise _no_map(space, "it is not reduced: choose a width with --dims")
    return steps[::-1]


def _no_map(space: BaseSpace, reason: str) -> OptionError:
    return OptionError(f"There is no linear map to save for {quote(space.title)}, since {reason}.")
