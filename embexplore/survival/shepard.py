"""Each metric before against after, over the same random pairs as a study with that seed."""

from dataclasses import dataclass

import numpy as np

from embexplore._support.arrays import Float64
from embexplore.queries.pairing import Pairing
from embexplore.survival.pairs import correlations, pair_values
from embexplore.survival.sampling import Sampler
from embexplore.survival.sweep import Sweep


@dataclass(frozen=True, eq=False)
class Shepard:
    values: dict[str, Float64]  # By metric, (2, pairs): before, then after. Cosine's are angles in degrees.
    correlation: dict[str, float]  # Spearman's
    lengths_alone: float  # Euclidean distance's correlation with the directions shuffled.


def shepard_of(pairing: Pairing, *, seed: int = 0) -> Shepard:
    pairs = Sampler(pairing.before, seed, 1).pairs()
    sides = [pair_values(Sweep([space]), pairs)[0] for space in (pairing.before, pairing.after)]
    cosine, euclidean, lengths_alone = correlations(*sides).mean(axis=1).tolist()
    angles = np.array([np.concatenate([batch.angles for batch in side]) for side in sides])
    distances = np.array([np.concatenate([batch.distances for batch in side]) for side in sides])
    return Shepard(
        {"cosine": angles, "euclidean": distances}, {"cosine": cosine, "euclidean": euclidean}, lengths_alone
    )
