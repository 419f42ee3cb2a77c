"""Measures the claim that angles survive a reduction better than distances."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from embexplore.arrays import Float64, Ids
from embexplore.checks import one_of, whole_number
from embexplore.errors import OptionError
from embexplore.feedback import progress
from embexplore.metrics import RIVALS
from embexplore.pairing import Pairing, pair_up
from embexplore.space import Space
from embexplore.survival import extras, pairs
from embexplore.survival.plan import Plan, Setting, Trial
from embexplore.survival.results import Study, StudyRow
from embexplore.survival.sampling import DEFAULT_SAMPLE, Sampler, SampleSize
from embexplore.survival.statistics import DESTROYED_BELOW, Contest
from embexplore.survival.sweep import Sweep, shared_share

Observations = dict[str, list[Any]]


def study(
    space: Space,
    against: Space | Pairing | None = None,
    *,
    dims: int | Sequence[int] | None = None,
    method: Any = None,
    k: int = 10,
    within: int | None = None,
    sample: SampleSize = DEFAULT_SAMPLE,
    queries: Iterable[str] | None = None,
    rescale: str | None = None,
    measures: Iterable[str] = (),
    seed: int = 0,
) -> Study:
    """Neighbours kept and pair correlation under cosine and Euclidean distance, with a verdict.

    By default: svd, pca and random over a ladder of widths, and two controls. `method` (one or a list, of names or
    scikit-learn transformers) runs just those, and `against` takes the reductions' place. A neighbour is kept if it
    stays among the `within` nearest (by default `k`). `measures` adds any of trustworthiness, continuity, rnx,
    stress, hubness and position, or "all".
    """
    k = whole_number("k", k, 1)
    within = k if within is None else whole_number("within", within, k, why="at least k")
    asked = {
        one_of("measure", m, (*extras.MEASURES, "all"))
        for m in ([measures] if isinstance(measures, str) else measures)
    }
    chosen = tuple(name for name in extras.MEASURES if name in asked or "all" in asked)

    if against is not None:
        if not (dims is None and method is None and rescale is None):
            raise OptionError(
                "takes the reductions' place: leave out dims, method and rescale.", option="against"
            )
        pairing = pair_up(space, against)
        space, after = pairing.before, pairing.after
    sampler = Sampler(space, seed, within)
    trials: Plan | list[Trial]
    if against is None:
        trials = Plan(space, method, dims, rescale, seed)
    else:
        name = (str(after.reduction or after.title)) if pairing.is_reduction else "against"
        trials = [Trial([Setting(name, after.dims)], [after.rows], Sweep(after.rows))]

    with progress("Studying", len(trials)) as advance:
        bench = _Bench(
            space, sampler, sampler.words(sample, queries), k, within, chosen, listed=queries is not None
        )
        observed: dict[Setting, Observations] = defaultdict(lambda: defaultdict(list))
        for trial in trials:
            bench.observe(trial, [observed[setting] for setting in trial.settings])
            advance(1)

    return Study(
        name=space.name,
        against=None if against is None or pairing.is_reduction else after.name,
        words=len(space),
        dims=space.dims,
        k=k,
        within=within,
        seed=seed,
        sampling="listed" if queries is not None else "all" if bench.is_census else "random",
        equal_lengths=space.rows.has_equal_lengths,
        lengths_alone=bench.lengths_alone,
        measures=chosen,
        results=[bench.summarise(setting, seen) for setting, seen in observed.items()],
        query_words=space.vocabulary.take(bench.queries),
        query_ids=bench.queries,
        agreement_by_word=shared_share(*bench.before[..., :k]),
        hubness=_by_metric(bench.hubness) if "hubness" in chosen else None,
    )


class _Bench:
    """The query words and the pairs, with their values in the original space."""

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
        self._depth = max(within, extras.rnx_sizes(len(space))[-1] if "rnx" in measures else 0)

        original = Sweep(space.rows)
        self.before = np.empty((len(RIVALS), len(queries), self._depth), np.int64)
        self._knows_before = False
        self._pairs = sampler.pairs()
        (self._pairs_before,) = pairs.pair_values(original, self._pairs)
        self.lengths_alone = float(pairs.correlations(self._pairs_before, self._pairs_before)[2].mean())
        self.hubness = extras.hubness(original, len(space), k)[0] if "hubness" in measures else np.empty(0)

    def observe(self, trial: Trial, records: Sequence[Observations]) -> None:
        """Add what one trial shows to each of its settings' records. Each seed gets words and pairs of its own."""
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
        record["kept"].append(shared_share(before[..., : self._k], after[..., : self._within]))
        record["agreement"].append(shared_share(*after[..., : self._k]))
        if "rnx" in self._measures:
            record["rnx"].append(extras.rnx_curve(before, after, self._rows.count))

    def summarise(self, setting: Setting, record: Observations) -> StudyRow:
        seen = {name: np.concatenate(parts, axis=-1) for name, parts in record.items()}
        kept, correlation, population = seen["kept"], seen["correlation"], self._population
        if (seeds := len(record["correlation"])) > 1:
            # The projection is random too, so a seed is one observation.
            by_seed = np.array([kept[:, seen["part"] == part].mean(axis=1) for part in range(seeds)]).T
            neighbors = Contest.of(by_seed, destroyed_below=DESTROYED_BELOW)
            correlation = np.array([batches.mean(axis=1) for batches in record["correlation"]]).T
        else:
            neighbors = Contest.of(kept, population=population, destroyed_below=DESTROYED_BELOW)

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
