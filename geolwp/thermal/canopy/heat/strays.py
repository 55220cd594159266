"""Tests whether what would be kept of an orchard holds ground: weeds, grass, water or film."""

import numpy as np

from geolwp.thermal.canopy.heat.clues import MOST_UNJUDGED, TWO_SURFACES
from geolwp.thermal.canopy.heat.crown_limits import pure_in
from geolwp.thermal.canopy.heat.islands import TWO_KINDS, View
from geolwp.thermal.canopy.heat.pixels import Limits
from geolwp.thermal.canopy.pattern.planting import Pattern

_WEEDS = "Between the trees lie cool patches that may be weeds."
_LANES = "The coolest ground runs in unbroken lanes, and the trees may stand between them."
_PLACES = 8  # from one tree to the next, each way
_PLOT = 6.0  # metres of a row, where its trees do not show
_SHIFT = 0.4  # °C by which strays must move a plot's mean to matter
_FEWEST = 10  # pixels of crown in a plot
_BY_TURNS = 3.6  # metres; closer lines may be lanes and rows of trees by turns
_CLEAN_ALLEY = 4.0  # °C, of the range along it; mottled soil has 2 or 3


def doubt_of_strays(
    views: list[View], limits: Limits, floor: np.ndarray, lattice: Pattern | None, pixel: float
) -> str | None:
    kept = [pure_in(view, limits) for view in views]
    warmths = (each - view.of_cells(floor) for each, view in zip(kept, views, strict=True))
    spreads = [np.ptp(np.nanpercentile(w, [16, 84])) / 2 for w in warmths if np.isfinite(w).any()]
    if spreads and np.median(spreads) > TWO_SURFACES:
        return TWO_KINDS
    if lattice is None:
        return None
    lines = [each.position() for each in (lattice, lattice.crossing) if each]
    positions = [np.array([each.read(view.window) for each in lines]) for view in views]
    is_half = [each.spacing < _BY_TURNS for each in (lattice, lattice.crossing) if each]
    lanes = [
        _are_lanes(view.celsius - view.of_cells(floor), np.concatenate([each, each[is_half] / 2]))
        for view, each in zip(views, positions, strict=True)
    ]
    if np.mean(lanes) > 0.5:
        return _LANES
    if limits.rim < 2:  # the soil warms every edge of so small a crown
        return None
    shifted = np.hstack([_is_shifted(k, p, pixel) for k, p in zip(kept, positions, strict=True)])
    return _WEEDS if shifted.sum() > max(MOST_UNJUDGED * len(shifted), 3) else None


def _places(positions: np.ndarray) -> np.ndarray:
    """From positions across the lines of trees, which have a plane for each direction."""
    return np.rint(_PLACES * positions) % _PLACES


def _are_lanes(warmth: np.ndarray, positions: np.ndarray) -> bool:
    """Whether the coolest lines are narrow and even, with no clean alley anywhere between them.

    Hedges are even too, but their alleys are clean. Crowns that close over an alley are wide.
    """
    is_lane, is_clean = False, False
    for place in _places(positions):
        lines = [warmth[(place == n) & np.isfinite(warmth)] for n in range(_PLACES)]
        if not all(map(len, lines)):
            return False
        lows, middles, highs = np.array([np.percentile(each, [15, 50, 85]) for each in lines]).T
        ranges, lows, middles = (
            np.roll(each, -highs.argmin()) for each in (highs - lows, lows, middles)
        )
        is_narrow = middles[[_PLACES // 4, -_PLACES // 4]].min() > middles[0] + 1.5
        is_lane |= is_narrow and ranges[0] < 0.55 * ranges[_PLACES // 2]
        # Where the soil is cool, a line of trees has as small a range, but is as cool as the lane.
        is_clean |= ranges[_PLACES // 2] < _CLEAN_ALLEY and lows[_PLACES // 2] > middles[0] + 1.5
    return bool(is_lane and not is_clean)


def _is_shifted(kept: np.ndarray, positions: np.ndarray, pixel: float) -> np.ndarray:
    """For each tree or length of row, whether places where few trees stand move its mean."""
    place = np.tensordot(_PLACES ** np.arange(len(positions)), _places(positions), 1)
    is_placed = np.isfinite(place)
    is_crown = is_placed & np.isfinite(kept)
    if not is_crown.any():
        return np.zeros(0, bool)
    own, every = place[is_crown].astype(int), place[is_placed].astype(int)
    taken = np.bincount(own, minlength=_PLACES**2) / np.bincount(every, minlength=_PLACES**2).clip(
        1
    )
    is_usual = taken[own] > taken.max() / 2
    squares = np.argwhere(is_crown) * pixel // _PLOT * (len(positions) == 1)
    numbers = np.c_[np.rint(positions[:, is_crown]).T, squares]
    plot = np.unique(numbers @ 1e3 ** np.arange(numbers.shape[1]), return_inverse=True)[1]
    has_crown = np.bincount(plot, is_usual) >= _FEWEST
    with_strays, without = (
        np.bincount(plot, kept[is_crown] * weight)[has_crown] / np.bincount(plot, weight)[has_crown]
        for weight in (np.ones(len(plot)), is_usual)
    )
    # A shaded side of the crowns shifts every plot alike, and weeds do not.
    shift = with_strays - without
    low, high = np.percentile(shift, [25, 75]) if len(shift) else (0, 0)
    return np.abs(shift - np.clip(0, low, high)) > _SHIFT
