"""Puts each of a study's reductions to the same queries and pairs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore.feedback import progress
from embexplore.queries.sets import QuerySet
from embexplore.reduction import SVD
from embexplore.reduction.method import Caveat, FitOptions
from embexplore.search.hits import overlap
from embexplore.spaces.base import BaseSpace
from embexplore.survival import extras, pairs
from embexplore.survival.best import Best, Kept
from embexplore.survival.causes import Causes
from embexplore.survival.plan import SHORTENING, Setting, Trial, lengths_restored
from embexplore.survival.results import StudyRow
from embexplore.survival.sampling import Sample, Sampler
from embexplore.survival.statistics import DESTROYED_BELOW, Contest
from embexplore.survival.sweep import Sweep, neighbor_lists
from embexplore.survival.widening import widened_neighbors
from embexplore.vectors.metrics import RIVALS

_PROBED_FOR_TIES, _DEEPEST_PROBE = 400, 20
_RANK_MEASURES = ("trustworthiness", "continuity")
_HUBNESS_STEPS = 8  # Of the progress bar, where the search is one step.


@dataclass
class _Observation:
    """What one setting showed under one seed. The lists grow by one entry for each batch of queries."""

    places: Ids  # Which of the study's queries it was asked.
    caveat: Caveat | None
    correlations: Float64  # (3, batch of pairs): see `pairs.correlations`.
    kept: list[Float64] = field(default_factory=list)  # (metric, query), and then the same across metrics
    agreement: list[Float64] = field(default_factory=list)  # (query,)
    neighbors: list[Ids] = field(default_factory=list)  # (metric, query, k), only for the rank measures
    measures: dict[str, list[Float64]] = field(
        default_factory=lambda: defaultdict(list)
    )  # (metric, …, value)

    @property
    def all_kept(self) -> Float64:
        return np.concatenate(self.kept, axis=-1)


class StudyRunner:
    """The queries and the pairs, their values in the original space, and what each trial made of them."""

    def __init__(
        self, space: BaseSpace, sampler: Sampler, sample: Sample, k: int, within: int, measures: Sequence[str]
    ) -> None:
        self._space, self._sample, self._k, self._within, self._measures = space, sample, k, within, measures
        self.queries: QuerySet = sample.queries[np.argsort(sample.queries.ids)]
        self._draw_order = np.searchsorted(self.queries.ids, sample.queries.ids)
        self._depth = max(2, within, extras.rnx_sizes(len(space))[-1] if "rnx" in measures else 0)
        self._observations: dict[Setting, list[_Observation]] = defaultdict(list)

        original = Sweep([space])
        self._pairs = sampler.pairs()
        (self._pairs_before,) = pairs.pair_values(original, self._pairs)
        self.lengths_alone = float(pairs.correlations(self._pairs_before, self._pairs_before)[2].mean())
        self.hubness = _by_metric(extras.hubness(original, k)[0]) if "hubness" in measures else None

    @cached_property
    def before(self) -> Ids:
        """The original neighbours (metric, query, depth)."""
        return neighbor_lists(self._space, self.queries, self._depth)

    def observe(self, trial: Trial) -> None:
        """Record what one trial shows. Each seed gets pairs of its own, and words too if they were drawn."""
        share = slice(trial.seed_index, None, trial.seed_count)
        is_drawn = self._sample.kind == "random"
        places = np.sort(self._draw_order[share]) if is_drawn else np.arange(len(self.queries))
        observations = self._observe_pairs(trial, share, places)
        rank_measures = [name for name in _RANK_MEASURES if name in self._measures]
        hubness_steps = _HUBNESS_STEPS if "hubness" in self._measures and not trial.seed_index else 0

        with progress("Studying", 2 + len(rank_measures) * len(observations) + hubness_steps) as advance:
            before = self.before[:, places]
            advance(1)
            searched: Iterable[tuple[slice, list[Ids]]] = [(slice(None), [before])]
            if list(trial.sweep.spaces) != [self._space]:
                searched = trial.sweep.neighbors(self.queries[places], self._depth)
            for batch, found in searched:
                for observation, after in zip(observations, found, strict=True):
                    self._observe_lists(observation, before[:, batch], after, hold=bool(rank_measures))
            advance(1)
            for observation, space in zip(observations, trial.sweep.spaces, strict=True):
                for name in rank_measures:
                    observation.measures[name].append(self._rank_quality(name, observation, space))
                    advance(1)
                observation.neighbors.clear()
            if hubness_steps:
                for observation, skewness in zip(
                    observations, extras.hubness(trial.sweep, self._k), strict=True
                ):
                    observation.measures["hubness"].append(skewness[:, None])
        for setting, observation in zip(trial.settings, observations, strict=True):
            self._observations[setting].append(observation)

    def _observe_pairs(self, trial: Trial, share: slice, places: Ids) -> list[_Observation]:
        before, observations = self._pairs_before[share], []
        values = pairs.pair_values(trial.sweep, self._pairs[:, share])
        for space, after in zip(trial.sweep.spaces, values, strict=True):
            observation = _Observation(places, space.caveat, pairs.correlations(before, after))
            if "stress" in self._measures:
                observation.measures["stress"].append(pairs.stress(before, after)[:, None])
            observations.append(observation)
        return observations

    def _observe_lists(self, observation: _Observation, before: Ids, after: Ids, *, hold: bool) -> None:
        old, new = before[..., : self._k], after[..., : self._within]
        observation.kept.append(np.vstack([overlap(old, new), overlap(old, new[::-1])]))
        observation.agreement.append(overlap(*after[..., : self._k]))
        if "rnx" in self._measures:
            observation.measures["rnx"].append(extras.rnx_curve(before, after, len(self._space)))
        if hold:
            observation.neighbors.append(after[..., : self._k])

    def _rank_quality(self, name: str, observation: _Observation, space: BaseSpace) -> Float64:
        queries = self.queries[observation.places]
        old = self.before[:, observation.places, : self._k]
        new = np.concatenate(observation.neighbors, axis=1)
        if name == "trustworthiness":
            return extras.rank_quality(self._space, queries, new, old)
        return extras.rank_quality(space, queries, old, new)

    @cached_property
    def tied(self) -> float:
        """The share of original neighbours that tie with a different vector beside them, as in binary codes."""
        probed = np.arange(len(self.queries))[:: -(-len(self.queries) // _PROBED_FOR_TIES)]
        points = self.queries[probed].points(self._space)[:, None]
        depth, shares = int(np.clip(self._k, 2, _DEEPEST_PROBE)), []
        for metric, lists in zip(RIVALS, self.before[:, probed, :depth], strict=True):
            rows = self._space.rows[lists.ravel()].reshape(*lists.shape, -1)
            keys = metric.keys(rows, points)
            ties = (keys[:, 1:] == keys[:, :-1]) & (rows[:, 1:] != rows[:, :-1]).any(axis=2)
            shares.append(np.mean(np.pad(ties, ((0, 0), (0, 1))) | np.pad(ties, ((0, 0), (1, 0)))))
        return float(max(shares))

    def results(self) -> list[StudyRow]:
        """By method, and then by width."""
        methods = [setting.method for setting in self._observations]
        settings = sorted(
            self._observations, key=lambda setting: (methods.index(setting.method), setting.dims)
        )
        return [self._summarise(setting, self._observations[setting]) for setting in settings]

    def best(self) -> list[Best]:
        """For each width and metric."""
        metrics = [metric.name for metric in RIVALS]
        if "across" in self._measures:
            metrics += extras.ACROSS
        rivals = {one: seeds for one, seeds in self._observations.items() if one.control != SHORTENING}
        found = []
        for dims in sorted({setting.dims for setting in rivals}):
            for index, metric in enumerate(metrics):
                fits = {
                    setting.method: [Kept(seed.places, seed.all_kept[index]) for seed in seeds]
                    for setting, seeds in rivals.items()
                    if setting.dims == dims
                }
                found.append(Best.of(dims, metric, fits, self._sample.population))
        return found

    def causes(self, widths: Sequence[int]) -> list[Causes]:
        """At these widths, for which svd and the shortening control have both been observed."""
        if not widths:
            return []
        reduced = [self._space.reduced(SVD, FitOptions(dims)) for dims in widths]
        widened = widened_neighbors(self._space, reduced, self.queries, self._within)
        found = []
        for dims, lists in zip(widths, widened, strict=True):
            (plain,) = self._observations[Setting(SVD.name, dims)]
            (restored,) = self._observations[lengths_restored(dims)]
            both = overlap(self.before[1, :, : self._k], lists)
            kept = np.vstack([plain.all_kept[:2], restored.all_kept[1], both])
            found.append(Causes.of(dims, kept, self._sample.population))
        return found

    def _summarise(self, setting: Setting, seeds: list[_Observation]) -> StudyRow:
        kept_by_seed = [seed.all_kept[:2] for seed in seeds]
        if len(seeds) > 1:  # The fit is random too, so a seed is one observation.
            kept = np.transpose([one.mean(axis=1) for one in kept_by_seed])
            correlations = np.transpose([seed.correlations.mean(axis=1) for seed in seeds])
            population = None
        else:
            kept, correlations, population = kept_by_seed[0], seeds[0].correlations, self._sample.population

        places = np.concatenate([seed.places for seed in seeds])
        agreement = np.concatenate([batch for seed in seeds for batch in seed.agreement])
        columns = (*np.concatenate(kept_by_seed, axis=-1), agreement)
        by_word = np.array([np.bincount(places, column) for column in columns]) / np.bincount(places)
        caveat = seeds[0].caveat
        return StudyRow(
            *setting,
            seeds=len(seeds),
            caveat=caveat,
            neighbors_kept=Contest.of(
                kept,
                population=population,
                destroyed_below=DESTROYED_BELOW,
                doubt=self.tied,
                is_evidence=caveat is None,
            ),
            pair_correlation=Contest.of(correlations[:2], is_evidence=caveat is None),
            lengths_alone=float(correlations[2].mean()),
            agreement=float(by_word[2].mean()),
            extras=self._extras(seeds, by_word[:2]),
            by_word=by_word,
        )

    def _extras(self, seeds: list[_Observation], kept_by_word: Float64) -> dict[str, dict[str, Any]]:
        found = {}
        for name in self._measures:
            if name == "across":
                shares = np.mean([seed.all_kept[2:].mean(axis=1) for seed in seeds], axis=0)
                found[name] = dict(zip(extras.ACROSS, shares.tolist(), strict=True))
            elif name == "position":
                found[name] = extras.kept_by_position(kept_by_word, self.queries.ids, len(self._space))
            else:
                values = [batch for seed in seeds for batch in seed.measures[name]]
                found[name] = _by_metric(np.concatenate(values, axis=-1).mean(axis=-1))
        return found


def _by_metric(values: Float64) -> dict[str, Any]:
    return {metric.name: value for metric, value in zip(RIVALS, values.tolist(), strict=True)}
