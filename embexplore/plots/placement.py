"""Where labels go, so that none overlaps another or a marker. All lengths are in points.

Each label has a few hundred possible spots on rings about its anchor, and those beyond the first ring have a leader
line. Labels take their cheapest spot in turn, and then those in trouble try again with their neighbours moved.
"""

from typing import NamedTuple

import numpy as np

from embexplore._support.arrays import Float64, Mask

_RINGS = np.array([0.0, 7, 13, 21, 31, 43, 58, 76, 98, 125])  # Beyond the marker's edge.
_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_GAP = 1.5

# Costs, in points of leader length that it is worth adding to avoid each.
_LEADER, _ON_A_LINE, _AMBIGUOUS, _OVER_A_MARKER, _CROSSING, _STRUCK_THROUGH = 7, 26, 36, 14, 45, 150
_OVERLAP = 1e6
_OPTIONAL_BUDGET = 80
_ROUNDS, _MOST_UNTANGLED, _LARGEST_GROUP = 2, 40, 6  # Limits on the work, for very long lists.


class Spot(NamedTuple):
    x: float  # The label's centre.
    y: float
    leader: tuple[float, float] | None  # Where its line from the anchor ends.
    covers_a_line: bool


def place_labels(
    anchors: Float64,
    sizes: Float64,
    *,
    area: tuple[float, float],
    markers: Float64,
    lines: Float64,
    optional: Mask,
) -> list[Spot | None]:
    """A spot within `area` for each label of `sizes` (labels, 2), or None where there is no room.

    `markers` (any, 3) hold x, y and radius, and `anchors` (labels, 4) add the side that the label prefers, in
    radians. `lines` (any, 2) are points along lines that are better left uncovered. An `optional` label gets only
    a good spot that the others leave free.
    """
    if not len(anchors):
        return []
    placement = _Placement(anchors, sizes, area, markers, lines)
    crowding = np.exp(-_distances(anchors[:, None, :2], anchors[None, :, :2]) / 15).sum(axis=1)
    order = np.argsort(-crowding, kind="stable")
    needed = order[~optional[order]]
    for label in needed:
        placement.place(label)
    for _ in range(_ROUNDS):
        for label in needed:
            placement.place(label)
        for label in needed[:_MOST_UNTANGLED]:
            placement.untangle(label)
    for label in order[optional[order]]:
        placement.place(label, budget=_OPTIONAL_BUDGET)
    return [placement.spot(label) for label in range(len(anchors))]


class _Placement:
    """The labels' chosen spots, and what every other spot would cost. Arrays are (labels, spots, …).

    A spot's cost is its fixed part, plus what each placed label imposes on it by being in the way. A cost times a
    mask is that cost wherever the mask holds.
    """

    def __init__(
        self, anchors: Float64, sizes: Float64, area: tuple[float, float], markers: Float64, lines: Float64
    ) -> None:
        rings, angles = (grid.ravel() for grid in np.meshgrid(_RINGS, _ANGLES, indexing="ij"))
        outward = np.column_stack([np.cos(angles), np.sin(angles)])
        self._starts = anchors[:, None, :2]
        self._halves = sizes[:, None] / 2
        self._lines = lines
        self._has_leader = rings > 0
        self._ends = self._starts + (anchors[:, 2:3] + _GAP + rings)[..., None] * outward
        # The box touches the leader's end with a side or a corner, and lies beyond it.
        self._centres = self._ends + self._halves * np.clip(outward * (3.9, 1.45), -1, 1)

        inside = ((self._centres >= self._halves + _GAP) & (self._centres <= area - self._halves - _GAP)).all(
            axis=2
        )
        off_side = angles - anchors[:, 3:]
        preference = (
            rings + _LEADER * self._has_leader + 1.0 - np.cos(off_side) + 2.5 * np.abs(np.sin(off_side))
        )
        self._fixed_costs = preference + _OVERLAP * ~inside
        for label, usable in enumerate(inside):
            self._fixed_costs[label, usable] += self._obstacle_costs(label, usable, anchors[label], markers)
        self._costs = self._fixed_costs.copy()
        # With all the x apart from all the y in memory, comparing a label with every spot is several times quicker.
        self._ends, self._centres = (
            np.moveaxis(np.moveaxis(points, 2, 0).copy(), 0, 2) for points in (self._ends, self._centres)
        )
        self._imposed: dict[int, Float64] = {}
        self._chosen: dict[int, int] = {}

    def spot(self, label: int) -> Spot | None:
        if (choice := self._chosen.get(label)) is None:
            return None
        x, y = self._centres[label, choice].tolist()
        leader = tuple(self._ends[label, choice].tolist()) if self._has_leader[choice] else None
        return Spot(x, y, leader, bool(self._on_a_line(label, self._centres[label, choice])))

    def place(self, label: int, budget: float = _OVERLAP) -> None:
        choice = int(self._costs[label].argmin())
        if self._costs[label, choice] < budget and choice != self._chosen.get(label):
            self._remove(label)
            self._put(label, choice, self._clashes(label, choice))

    def untangle(self, label: int) -> None:
        """Let a label in trouble choose before those in its way, and keep the outcome if it is cheaper."""
        choice = self._chosen.get(label)
        if choice is not None and self._costs[label, choice] - self._fixed_costs[label, choice] < _CROSSING:
            return
        choice = int(self._fixed_costs[label].argmin()) if choice is None else choice
        group = [label, *(other for other, costs in self._imposed.items() if costs[label, choice])]
        group = group[:_LARGEST_GROUP]
        before = [(one, self._chosen[one], self._imposed[one]) for one in group if one in self._chosen]
        cost = self._remove_all(group)
        for one in group:
            self.place(one)
        if self._total(group) >= cost:
            self._remove_all(group)
            for placed in before:
                self._put(*placed)

    def _total(self, group: list[int]) -> float:
        placed = [(one, self._chosen[one]) for one in group if one in self._chosen]
        twice = sum(self._imposed[other][spot] for spot in placed for other, _ in placed)
        return float(
            sum(self._costs[spot] for spot in placed) - twice / 2 + _OVERLAP * (len(group) - len(placed))
        )

    def _remove_all(self, group: list[int]) -> float:
        cost = self._total(group)
        for label in group:
            self._remove(label)
        return cost

    def _remove(self, label: int) -> None:
        if self._chosen.pop(label, None) is not None:
            self._costs -= self._imposed.pop(label)

    def _put(self, label: int, choice: int, imposed: Float64) -> None:
        self._chosen[label], self._imposed[label] = choice, imposed
        self._costs += imposed

    def _clashes(self, label: int, choice: int) -> Float64:
        centre, half = self._centres[label, choice], self._halves[label, 0]
        start, end = self._starts[label, 0], self._ends[label, choice]
        apart = np.abs(self._centres - centre) - self._halves - half
        costs: Float64 = _OVERLAP * ((apart[..., 0] < 3 * _GAP) & (apart[..., 1] < _GAP / 3))
        costs += _STRUCK_THROUGH * (
            self._has_leader & _cuts_box(self._starts, self._ends, centre, half + _GAP)
        )
        if self._has_leader[choice]:
            costs += _STRUCK_THROUGH * _cuts_box(start, end, self._centres, self._halves + _GAP)
            costs += _CROSSING * (self._has_leader & _cross(self._starts, self._ends, start, end))
        costs[label] = 0
        return costs

    def _obstacle_costs(self, label: int, usable: Mask, anchor: Float64, markers: Float64) -> Float64:
        centres, half, has_leader = (
            self._centres[label, usable, None],
            self._halves[label, 0],
            self._has_leader[usable],
        )
        others = markers[_distances(markers[:, :2], anchor[:2]) > 0]
        outside = np.maximum(np.abs(others[:, :2] - centres) - half, 0)
        clearance = (np.hypot(outside[..., 0], outside[..., 1]) - others[:, 2]).min(axis=1, initial=np.inf)
        costs: Float64 = _OVERLAP * (clearance < _GAP / 2)
        costs += np.where(has_leader, _AMBIGUOUS / 3, _AMBIGUOUS) * (clearance < 4 * _GAP)
        passed = _cuts_box(
            anchor[:2], self._ends[label, usable, None], others[:, :2], others[:, 2:] * (0.8, 0.8)
        )
        costs += _OVER_A_MARKER * has_leader * passed.sum(axis=1)
        return costs + _ON_A_LINE * self._on_a_line(label, centres)

    def _on_a_line(self, label: int, centres: Float64) -> Mask:
        gaps, reach = np.abs(self._lines - centres), self._halves[label, 0] + _GAP
        return np.asarray(((gaps[..., 0] < reach[0]) & (gaps[..., 1] < reach[1])).any(axis=-1))


def _distances(a: Float64, b: Float64) -> Float64:
    return np.hypot(a[..., 0] - b[..., 0], a[..., 1] - b[..., 1])


def _side(start: Float64, end: Float64, point: Float64) -> Float64:
    """Twice the signed area of the triangle: positive where `point` is left of the line."""
    x, y = start[..., 0], start[..., 1]
    return (end[..., 0] - x) * (point[..., 1] - y) - (end[..., 1] - y) * (point[..., 0] - x)


def _cross(a: Float64, b: Float64, c: Float64, d: Float64) -> Mask:
    return (_side(a, b, c) * _side(a, b, d) < 0) & (_side(c, d, a) * _side(c, d, b) < 0)


def _cuts_box(start: Float64, end: Float64, centre: Float64, half: Float64) -> Mask:
    """A segment meets a box unless they are apart along x, along y or across the segment."""
    reach = np.abs(end - start)
    apart = np.abs((start + end) / 2 - centre) - half - reach / 2
    across = np.abs(_side(start, end, centre)) - half[..., 0] * reach[..., 1] - half[..., 1] * reach[..., 0]
    return (apart[..., 0] < 0) & (apart[..., 1] < 0) & (across < 0)
