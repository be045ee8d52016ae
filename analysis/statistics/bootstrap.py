"""A cross-check on the clustered tests: Owen's pigeonhole bootstrap."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from analysis.statistics.clustering import LEVEL, has_few_workers
from analysis.statistics.tallies import Tallies

_BATCH_CELLS = 2_000_000
_MOST_WORK, _FEWEST_RESAMPLES = 300_000_000, 200


@dataclass(frozen=True)
class Resampled:
    a: str
    b: str
    top: int
    se: float
    low: float
    high: float
    resamples: int


def two_way_bootstrap(tallies: Tallies, top: int, resamples: int = 2000, seed: int = 1) -> list[Resampled]:
    """Percentile intervals for the difference of each planned pair that has two texts a side.

    Workers and texts are drawn independently, with replacement. That counts the noise of single ticks
    three times, so the intervals run wide. With under ten workers, only texts are drawn.
    A very large study gets fewer resamples, which keeps this cross-check to about a second.
    """
    counts = {
        name: tally for name in tallies.conditions if (tally := tallies.of(name, top)).texts.clusters > 1
    }
    if len(counts) < 2:
        return []
    places = tallies.meeting_text, tallies.meeting_worker
    texts, workers = (int(place.max()) + 1 for place in places)
    grids = {}
    for name, tally in counts.items():
        grids[name] = [csr_array((cells, places)) for cells in (tally.meetings.ticked, tally.meetings.shown)]
        for grid in grids[name]:
            grid.eliminate_zeros()
    work = len(tallies.meeting_text) + 10 * (texts + workers)
    resamples = min(resamples, max(_FEWEST_RESAMPLES, _MOST_WORK // work))
    rng, batch = np.random.default_rng(seed), max(1, _BATCH_CELLS // (texts + workers))
    rates: dict[str, list[np.ndarray]] = {name: [] for name in counts}
    for done in range(0, resamples, batch):
        text_draws, worker_draws = (_draws(rng, n, min(batch, resamples - done)) for n in (texts, workers))
        if has_few_workers(*counts.values()):
            worker_draws[:] = 1
        for name, own in grids.items():
            ticked, shown = (np.einsum("tb,tb->b", grid @ worker_draws, text_draws) for grid in own)
            rates[name].append(np.divide(ticked, shown, out=np.full(len(shown), np.nan), where=shown > 0))
    results = []
    for a, b in (pair for pair in tallies.planned if set(pair) <= counts.keys()):
        differences = np.concatenate(rates[a]) - np.concatenate(rates[b])
        if len(differences := differences[~np.isnan(differences)]) > 1:
            low, high = np.quantile(differences, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
            results.append(Resampled(a, b, top, float(differences.std(ddof=1)), low, high, len(differences)))
    return results


def _draws(rng: np.random.Generator, size: int, resamples: int) -> np.ndarray:
    """How often each of `size` things is drawn, one column per resample."""
    picks = rng.integers(size, size=(size, resamples)) * resamples + np.arange(resamples)
    return np.bincount(picks.ravel(), minlength=size * resamples).reshape(size, resamples).astype(float)
