"""Steps that give vectors their places in a flat picture."""

import numpy as np

from embexplore._support.arrays import Float64
from embexplore.vectors.metrics import lengths_of

_PARTING_ROUNDS = 20
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def principal_places(vectors: Float64, fitted: int | None = None) -> tuple[Float64, tuple[float, float]]:
    """Places on the two main axes of the first `fitted` vectors, and each axis's share of their variance."""
    if not np.ptp(vectors[:fitted], axis=0).any():
        return np.zeros((len(vectors), 2)), (0.0, 0.0)
    centred = vectors - vectors[:fitted].mean(axis=0)
    _, strengths, axes = np.linalg.svd(centred[:fitted], full_matrices=False)
    places = np.pad(centred @ axes[:2].T, [(0, 0), (0, max(0, 2 - len(axes)))])
    places *= np.where(places[0] > 0, -1, 1)  # The first vector goes to the bottom left, on every machine.
    first, second = (np.square(places[:fitted]).sum(axis=0) / np.square(strengths).sum()).tolist()
    return places, (first, second)


def aligned(places: Float64, target: Float64) -> Float64:
    """Turned or mirrored so that its first points match `target` best (orthogonal Procrustes). Both are centred."""
    left, _, right = np.linalg.svd(places[: len(target)].T @ target)
    turned: Float64 = places @ left @ right
    return turned


def parted(places: Float64, gap: float) -> Float64:
    """Points that are closer than `gap` are pushed apart.

    The first stays where it is, and no other moves further than `gap`, so a crowd is still seen as one.
    """
    homes = places[:, 0] + 1j * places[:, 1]
    # Points that coincide have no direction to part in, so each starts with a tiny step of its own.
    moves = gap / 1000 * np.exp(1j * _GOLDEN_ANGLE * np.arange(len(places)))
    for _ in range(_PARTING_ROUNDS):
        offsets = (homes + moves)[:, None] - (homes + moves)
        distances = np.abs(offsets)
        np.fill_diagonal(distances, np.inf)
        moves += (offsets * np.maximum(gap / distances - 1, 0)).sum(axis=1) / 4
        moves *= gap / np.maximum(np.abs(moves), gap)
        moves[0] = 0
    moved: Float64 = places + np.column_stack([moves.real, moves.imag])
    return moved


def spread_out(places: Float64, required: list[int], candidates: list[int], *, most: int) -> list[int]:
    """The `required` points, and up to `most` in all that cover the picture evenly. Earlier candidates go first.

    Each is taken unless it is too near one that was taken. That distance shrinks, to 1, until there are enough.
    """
    chosen = list(required)
    room = np.full(len(places), np.inf)  # From each point to the nearest that is chosen.
    for point in chosen:
        room = np.minimum(room, lengths_of(places - places[point]))
    for least in np.geomspace(8, 1, 20):
        for point in candidates:
            if len(chosen) < most and room[point] > least:
                chosen.append(point)
                room = np.minimum(room, lengths_of(places - places[point]))
    return chosen
