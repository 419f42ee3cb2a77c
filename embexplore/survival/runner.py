"""Puts each of a study's reductions to the same words and pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from embexplore._support.arrays import Float64, Ids
from embexplore.feedback import progress
from embexplore.space import Space
from embexplore.survival import extras, pairs
from embexplore.survival.plan import Setting, Trial
from embexplore.survival.results import StudyRow
from embexplore.survival.sampling import Sampler
from embexplore.survival.statistics import DESTROYED_BELOW, Contest
from embexplore.survival.sweep import Sweep, overlap
from embexplore.vectors.metrics import RIVALS

Observations = dict[str, list[Any]]

_PROBED_FOR_TIES, _DEEPEST_PROBE = 400, 20


class StudyRunner:
    """The query words and the pairs, their values in the original space, and what each trial made of them."""

    def __init__(
        self,
        space: Space,
        sampler: Sampler,
        queries: Ids,
        k: int,
        within: int,
        measures: Sequence[str],
        *,
        listed: bool,
    ) -> None:
        self._rows, self._k, self._within, self._measures = space.rows, k, within, measures
        self._population = len(sampler.population)
        self.is_census = len(queries) == self._population
        self._is_drawn = not (listed or self.is_census)
        self.queries = np.sort(queries)
        self._draw_order = np.searchsorted(self.queries, queries)
        self._depth = max(2, within, extras.rnx_sizes(len(space))[-1] if "rnx" in measures else 0)

        original = Sweep(space.rows)
        self.before = np.empty((len(RIVALS), len(queries), self._depth), np.int64)
        self._knows_before = False
        self._records: dict[Setting, Observations] = {}
        self._pairs = sampler.pairs()
        (self._pairs_before,) = pairs.pair_values(original, self._pairs)
        self.lengths_alone = float(pairs.correlations(self._pairs_before, self._pairs_before)[2].mean())
        self.hubness = (
            _by_metric(extras.hubness(original, len(space), k)[0]) if "hubness" in measures else None
        )

    def observe(self, trial: Trial) -> None:
        """Record what one trial shows. Each seed gets words and pairs of its own."""
        records = [self._records.setdefault(setting, defaultdict(list)) for setting in trial.settings]
        share = slice(trial.part, None, trial.parts)
        places = np.sort(self._draw_order[share]) if self._is_drawn else np.arange(len(self.queries))
        slow = [name for name in ("trustworthiness", "continuity") if name in self._measures]
        has_hubness = "hubness" in self._measures and not trial.part
        with progress("Studying", 1 + len(slow) * len(records) + has_hubness * 8) as advance:
            lists: list[list[Ids]] = [[] for _ in records]
            for batch, found in self._neighbors(trial, places):
                for record, after, held in zip(records, found, lists, strict=True):
                    self._observe_lists(record, places[batch], after, trial.part)
                    held += [after[..., : self._k]] if slow else []
            advance(1)

            before_pairs = self._pairs_before[share]
            for record, values in zip(
                records, pairs.pair_values(trial.sweep, self._pairs[:, share]), strict=True
            ):
                record["correlation"].append(pairs.correlations(before_pairs, values))
                if "stress" in self._measures:
                    record["stress"].append(pairs.stress(before_pairs, values)[:, None])

            for name in slow:
                for record, member, held in zip(records, trial.members, lists, strict=True):
                    old, new = self.before[:, places, : self._k], np.concatenate(held, axis=1)
                    arguments = (self._rows, new, old) if name == "trustworthiness" else (member, old, new)
                    record[name].append(
                        extras.rank_quality(arguments[0], self.queries[places], *arguments[1:])
                    )
                    advance(1)
            if has_hubness:
                for record, skewness in zip(
                    records, extras.hubness(trial.sweep, self._rows.count, self._k), strict=True
                ):
                    record["hubness"].append(skewness[:, None])

    def _neighbors(self, trial: Trial, places: Ids) -> Iterator[tuple[slice, list[Ids]]]:
        """The first trial also fills in the original lists, in the same pass if it can."""
        is_first, self._knows_before = not self._knows_before, True
        if is_first and trial.rotation is not None:
            for batch, found in trial.sweep.with_source(trial.rotation).neighbors(self.queries, self._depth):
                self.before[:, batch] = found.pop()
                yield batch, found
            return
        with progress("Studying", 2 if is_first else 1) as advance:
            if is_first:
                (self.before,) = Sweep(self._rows).all_neighbors(self.queries, self._depth)
                advance(1)
            yield from trial.sweep.neighbors(self.queries[places], self._depth)

    def _observe_lists(self, record: Observations, places: Ids, after: Ids, part: int) -> None:
        before = self.before[:, places]
        record["place"].append(places)
        record["part"].append(np.full(len(places), part, np.int8))
        record["kept"].append(overlap(before[..., : self._k], after[..., : self._within]))
        record["agreement"].append(overlap(*after[..., : self._k]))
        if "rnx" in self._measures:
            record["rnx"].append(extras.rnx_curve(before, after, self._rows.count))

    @cached_property
    def tied(self) -> float:
        """The share of original neighbours that tie with a different vector beside them, as in binary codes."""
        probed = np.arange(len(self.queries))[:: -(-len(self.queries) // _PROBED_FOR_TIES)]
        depth, shares = int(np.clip(self._k, 2, _DEEPEST_PROBE)), []
        for metric, lists in zip(RIVALS, self.before[:, probed, :depth], strict=True):
            rows = self._rows[lists.ravel()].reshape(*lists.shape, -1)
            keys = metric.keys(rows, self._rows[self.queries[probed]][:, None])
            ties = (keys[:, 1:] == keys[:, :-1]) & (rows[:, 1:] != rows[:, :-1]).any(axis=2)
            shares.append(np.mean(np.pad(ties, ((0, 0), (0, 1))) | np.pad(ties, ((0, 0), (1, 0)))))
        return float(max(shares))

    def results(self) -> list[StudyRow]:
        return [self._summarise(setting, record) for setting, record in self._records.items()]

    def _summarise(self, setting: Setting, record: Observations) -> StudyRow:
        seen = {name: np.concatenate(parts, axis=-1) for name, parts in record.items()}
        kept, correlation, population = seen["kept"], seen["correlation"], self._population
        if (seeds := len(record["correlation"])) > 1:
            # The projection is random too, so a seed is one observation.
            by_seed = np.array([kept[:, seen["part"] == part].mean(axis=1) for part in range(seeds)]).T
            neighbors = Contest.of(by_seed, destroyed_below=DESTROYED_BELOW, doubt=self.tied)
            correlation = np.array([batches.mean(axis=1) for batches in record["correlation"]]).T
        else:
            neighbors = Contest.of(
                kept, population=population, destroyed_below=DESTROYED_BELOW, doubt=self.tied
            )

        visits = np.bincount(seen["place"])
        by_word = np.array(
            [np.bincount(seen["place"], values) / visits for values in (*kept, seen["agreement"])]
        )
        more = {name: _by_metric(seen[name].mean(axis=-1)) for name in self._measures if name in seen}
        if "position" in self._measures:
            inside = [
                (band.start <= self.queries) & (self.queries < band.stop)
                for band in extras.position_bands(self._rows.count)
            ]
            more["position"] = {
                metric.name: [float(values[band].mean()) if band.any() else None for band in inside]
                for metric, values in zip(RIVALS, by_word, strict=False)
            }
        return StudyRow(
            *setting,
            neighbors_kept=neighbors,
            pair_correlation=Contest.of(correlation[:2]),
            lengths_alone=float(correlation[2].mean()),
            agreement=float(by_word[2].mean()),
            extras=more,
            by_word=by_word,
        )


def _by_metric(values: Float64) -> dict[str, Any]:
    return {metric.name: value for metric, value in zip(RIVALS, values.tolist(), strict=True)}
