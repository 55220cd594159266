"""Spreads tie points from a seed over the whole mosaic.

Each is searched for close to where its neighbours put it, and counts only if it beats every other
position there. A wrong seed, such as one a row off, finds no followers.
"""

from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np

from geolwp.thermal.alignment.fitting import (
    Fit,
    choose_fit,
    fit_affine,
    fit_similarity,
    fit_warp,
    without_outliers,
)
from geolwp.thermal.alignment.pair import Pair, centre_of, window_at
from geolwp.thermal.alignment.seeds import Seed
from geolwp.thermal.alignment.sites import distances, in_batches, lattice, spacing
from geolwp.thermal.alignment.structure import best_matches, spectra
from geolwp.thermal.alignment.transform import Ties, Transform

WINDOW, _SEARCH = 64, 16  # pixels of the level
_HEIGHT, _LEAD, _LEAD_ELSEWHERE = 3.0, 1.3, 1.7
_EXPECTED = 3.0  # pixels of the level
_LEAST_DATA = 0.4
_STIFFNESS = 0.1
_TOLERANCE = 1.5  # pixels of the level
_FEWEST_AT_FIRST, _FEWEST = 3, 8
_WINDOWS_A_SIDE = 3.5
_WIDEST_STEP = 256.0  # pixels between ties


@dataclass(frozen=True)
class Growth:
    fit: Fit
    transform: Transform  # the freer one that guided the search
    level: int
    step: float  # between the ties


def grow(pair: Pair, seed: Seed) -> Growth | None:
    """Ties that agree with each other, at a level fine enough to tell one field from another."""
    growth = _spread(pair, seed)
    # From afar, any two fields of one shape match by their outlines.
    while growth is not None and growth.level > pair.finest and _is_distant(growth):
        ties = growth.fit.ties.at
        middle = ties[distances(ties, ties.mean(axis=0, keepdims=True)).argmin()]
        growth = _spread(pair, Seed(growth.transform, middle, growth.level // 2))
    if growth is None or np.nanmedian(growth.fit.misses) > _TOLERANCE * growth.level:
        return None
    return growth


def _is_distant(growth: Growth) -> bool:
    side = np.sqrt(np.ptp(growth.fit.ties.at, axis=0).prod())
    return bool(side < _WINDOWS_A_SIDE * WINDOW * growth.level)


def _spread(pair: Pair, seed: Seed) -> Growth | None:
    level, grid = seed.level, pair.grid
    step = max(WINDOW * level / 2, min(spacing(grid, 150), _WIDEST_STEP))
    sites = lattice(grid, step)
    nearby = seed.point + 0.6 * WINDOW * level * (np.indices((3, 3)).reshape(2, -1).T - 1)
    found = _match_all(pair, nearby, level, seed.transform)
    if len(found) < _FEWEST_AT_FIRST:
        return None
    tried_from = np.full(len(sites), np.inf)  # how far the nearest tie was at the time
    reach = 1.6 * step
    while True:
        base = fit_affine if len(found) >= 20 else partial(fit_similarity, grid=grid)
        fitter = partial(fit_warp, grid=grid, step=1.5 * step, stiffness=_STIFFNESS, base=base)
        ties = without_outliers(found, fitter, _TOLERANCE * level)
        transform, away = fitter(ties), distances(sites, ties.at)
        waiting = (away < 0.6 * tried_from) & (away > 0.25 * step)
        if not waiting.any():
            break
        # Leap a road or a gap in the data only when nothing nearer is left.
        due = waiting & (away <= max(reach, 1.3 * away[waiting].min()))
        tried_from[due] = away[due]
        found += _match_all(pair, sites[due], level, transform)
        reach = min(1.3 * reach, 3.2 * step)
    if len(ties) < _FEWEST:
        return None
    # Ties that the stiff warp could not follow come back if a pliant one can.
    pliant = partial(fitter, step=step, stiffness=_STIFFNESS / 10)
    ties = without_outliers(found, pliant, _TOLERANCE * level)
    return Growth(choose_fit(ties, grid, step, WINDOW * level), pliant(ties), level, step)


def match_near(pair: Pair, sites: np.ndarray, level: int, guide: Transform) -> np.ndarray:
    """For each site, a thermal position and where it belongs. NaN unless one match stands out."""
    matches = np.full((len(sites), 2, 2), np.nan)
    windows = [window_at(site, level, WINDOW) for site in sites]
    thermal = pair.thermal_in(windows, level)
    if not (due := np.flatnonzero(_has_enough(thermal))).size:
        return matches
    colours = pair.colours_in([windows[n].grown(_SEARCH) for n in due], level, guide)
    is_shared = _has_enough(thermal[due] + colours[:, 0, _SEARCH:-_SEARCH, _SEARCH:-_SEARCH])
    peaks = best_matches(thermal[due], spectra(colours, colours.shape[-1]))
    for n, peak in compress(zip(due, peaks, strict=True), is_shared):
        # A chance peak may fall anywhere, and so seldom falls where the match was expected.
        expected = np.hypot(*peak.shift) < _EXPECTED
        if peak.stands_out(_HEIGHT, _LEAD if expected else _LEAD_ELSEWHERE):
            centre = centre_of(windows[n], level)
            matches[n] = centre, centre + level * peak.shift
    is_found = np.isfinite(matches[:, 0, 0])
    matches[is_found, 1] = guide(matches[is_found, 1])
    return matches


def _has_enough(windows: np.ndarray) -> np.ndarray:
    return np.isfinite(windows).mean(axis=(1, 2)) >= _LEAST_DATA


def _match_all(pair: Pair, sites: np.ndarray, level: int, guide: Transform) -> Ties:
    found = in_batches(lambda some: match_near(pair, some, level, guide), sites, "Matching", 8)
    matches = np.reshape([each for each in found if np.isfinite(each[0, 0])], (-1, 2, 2))
    return Ties.alike(matches[:, 0], matches[:, 1])
