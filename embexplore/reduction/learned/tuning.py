"""The fit's settings. They were tuned on the bundled sample and on GPT-2's tokens, and users set none."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # A word's list: its k nearest in the original, the runners-up after them, and then its impostors.
    runners_up: int = 14
    impostors: int = 24

    # The loss. Margins are shares of a list's mean squared distance.
    boundary_margin: float = 0.02  # Between one of the k nearest and any other word.
    rank_margin: float = 0.01  # For each unit of log(later rank / earlier rank).
    inner_weight: float = 0.2  # Of the order among the k nearest, where that across the boundary has 1.
    outer_weight: float = 0.1  # Of the order among the rest.
    steepest: float = 0.01  # Past this shortfall, a pair's loss grows in a straight line.
    direction_anchor: float = 1.2  # The pull towards svd's direction, which protects distant pairs.
    length_anchor: float = 2.0  # The pull towards the original length.

    # The descent. Each round looks for impostors, and then passes over all words several times.
    rounds: int = 10
    passes: int = 4
    batches: int = 4
    direction_rate: float = 0.1
    length_rate: float = 0.02
    momentum: float = 0.6
    smoothing: float = 0.8  # Adam's decay of squared gradients.
    probes: int = 8  # How many cells a word searches for impostors.


TUNING = Tuning()
