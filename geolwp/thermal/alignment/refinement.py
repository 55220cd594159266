"""Takes a rough transform to a fraction of a pixel, level by level."""

from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from geolwp.thermal.alignment.fitting import Fit, Fitter, choose_fit, fit_warp, without_outliers
from geolwp.thermal.alignment.growth import Growth, match_near
from geolwp.thermal.alignment.pair import Pair, window_at
from geolwp.thermal.alignment.sites import distances, in_batches, lattice, spacing
from geolwp.thermal.alignment.subpixel import MARGIN, measure_shifts
from geolwp.thermal.alignment.transform import Ties, Transform

_LEAST_SUPPORT = 0.6  # of the rough ties must have a fine one nearby
_FEWEST = 8
_ROUNDS = 3
_WIDEST_STEP = 128.0  # pixels between ties; a mosaic's distortion is no broader for being large
_STIFFNESS = 0.002
_TOLERANCE = 0.8  # pixels of the level
_BROAD_TRUST = 0.1  # broad features, such as the edge of wetted soil, differ in heat and colour
_ASKEW = 1.5  # pixels of the level
_ROUGHNESS = 0.15  # the error of a coarse tie, in pixels of its level
_FORESEEN = 0.15  # pixels of the level; about three times a good tie's own error


def refine(pair: Pair, rough: Growth) -> Fit:
    """The fit of the finest level that bears out the coarser ones."""
    fit, guide = rough.fit, rough.transform
    between = [rough.level >> n for n in range(1, 9) if rough.level >> n > pair.finest]
    for level in [*between, pair.finest]:
        finer = _at_level(pair, rough, level, guide)
        if finer is None or finer.error > max(1.5 * fit.error, 0.5 * level):
            break
        fit, guide = finer, finer.transform
    return fit


def _at_level(pair: Pair, rough: Growth, level: int, guide: Transform) -> Fit | None:
    grid = pair.grid
    step = max(24.0 * level, min(spacing(grid, 1000), _WIDEST_STEP))
    if level > pair.finest:
        step = max(step, rough.step)
    size = 48 if step < 48 * level else 64
    sites, coarse = lattice(grid, step), rough.fit.ties
    pliant = partial(fit_warp, grid=grid, step=step, stiffness=_STIFFNESS)
    found = np.full((len(sites), 4, 2), np.nan)
    due = np.ones(len(sites), bool)
    if step > 1.5 * size * level:  # closer windows serve to average out their noise
        first = _parities(sites).sum(axis=1) != 1
        found[first] = _measure_all(pair, sites[first], level, size, guide)
        due = ~first & unforeseen(sites, found, pliant, step, _FORESEEN * level)
    for _ in range(_ROUNDS):
        found[due] = _measure_all(pair, sites[due], level, size, guide)
        if len(fine := _ties(found)) < _FEWEST:
            return None
        away = distances(coarse.at, fine.at)
        if (away < max(step, rough.step)).mean() < _LEAST_SUPPORT:
            return None
        # Where fine detail fails, as on bare soil, the coarse ties still hold the warp in place.
        spare = coarse[away > step]
        spare = replace(spare, weights=spare.weights / (_ROUGHNESS * rough.level) ** 2)
        ties = without_outliers(fine + spare, pliant, _TOLERANCE * level)
        # A window that was cut out askew is measured again.
        better = pliant(ties)
        due = np.hypot(*(better(sites) - guide(sites)).T) > _ASKEW * level
        guide = better
        if not due.any():
            break
    return choose_fit(ties, grid, step, size * level)


def unforeseen(
    sites: np.ndarray, found: np.ndarray, fitter: Fitter, step: float, tolerance: float
) -> np.ndarray:
    """Where the warp bends too sharply for every other site, as on a chessboard, to follow it.

    Half of those are fitted, and foretell the rest. True beside each that they miss, or that
    could not be measured.
    """
    parities = _parities(sites).sum(axis=1)
    if len(known := _ties(found[parities == 0])) < _FEWEST:
        return np.ones(len(sites), bool)
    is_missed = np.isnan(found[:, 0, 0]) & (parities != 1)
    tested = (parities == 2) & ~is_missed
    at, to = found[tested, 0], found[tested, 1]
    is_missed[tested] = np.hypot(*(to - fitter(known)(at)).T) > tolerance
    return distances(sites, sites[is_missed]) < 1.1 * step


def _parities(sites: np.ndarray) -> np.ndarray:
    """Whether the column and the row of each site in its lattice are odd."""
    return np.column_stack([np.unique(each, return_inverse=True)[1] % 2 for each in sites.T])


def _ties(found: np.ndarray) -> Ties:
    good = found[np.isfinite(found[:, 0, 0])]
    return Ties(good[:, 0], good[:, 1], good[:, 2:])


def _measure_all(
    pair: Pair, sites: np.ndarray, level: int, size: int, guide: Transform
) -> np.ndarray:
    """For each site: a thermal position, where it belongs, and two rows of weight. Or NaN."""

    def measure(some: np.ndarray) -> np.ndarray:
        ties, has_data = _measure(pair, some, level, size, guide)
        for n in np.flatnonzero(has_data & np.isnan(ties[:, 0, 0])):
            ties[n] = _measure_again(pair, some[n : n + 1], level, size, guide)
        return ties

    return np.reshape(in_batches(measure, sites, "Refining"), (-1, 4, 2))


def _measure_again(
    pair: Pair, site: np.ndarray, level: int, size: int, guide: Transform
) -> np.ndarray:
    """The guide may be too far off, or the texture too faint for so small a window."""
    (match,) = match_near(pair, site, 2 * level, guide)
    if np.isfinite(match).all():
        guide = guide.through(*match)
        (tie,), _ = _measure(pair, site, level, size, guide)
        if np.isfinite(tie).all():
            return tie
    (tie,), _ = _measure(pair, site, 2 * level, size, guide)
    tie[2:] *= _BROAD_TRUST
    return tie


def _measure(
    pair: Pair, sites: np.ndarray, level: int, size: int, guide: Transform
) -> tuple[np.ndarray, np.ndarray]:
    """The ties at one attempt, and which sites had the temperatures to make it."""
    windows = [window_at(site, level, size + 2 * MARGIN) for site in sites]
    thermal = pair.thermal_in(windows, level)
    ties, has_data = np.full((len(sites), 4, 2), np.nan), np.isnan(thermal).mean((1, 2)) <= 0.75
    if windows := list(compress(windows, has_data)):
        found = measure_shifts(thermal[has_data], pair.colours_in(windows, level, guide))
        at = level * (found.at + np.array(windows)[found.which, 1::-1])
        places = np.stack([at, guide(at + level * found.shift)], axis=1)
        ties[np.flatnonzero(has_data)[found.which]] = np.hstack([places, found.weight / level**2])
    return ties, has_data
