"""Finds cool ground that stands where the lattice has no trees, as weeds do."""

import numpy as np

from geolwp.io.grid import Window
from geolwp.thermal.canopy.pattern.planting import Pattern

_PLACES = 6  # from one tree to the next, each way
_PLOT = 6.0  # metres
_COOLER = 0.4  # °C by which strays must lower a plot's mean to matter
_FEWEST = 10  # pixels of crown in a plot


def is_cooled_by_strays(
    celsius: np.ndarray, window: Window, lattice: Pattern, pixel: float
) -> np.ndarray:
    """For each plot of a window. `celsius` is NaN off the pixels that would count as crown."""
    place = np.zeros(window.shape)
    for lines in filter(None, (lattice, lattice.crossing)):
        place = _PLACES * place + np.rint(_PLACES * lines.position().read(window)) % _PLACES
    is_placed = np.isfinite(place)
    is_crown = is_placed & np.isfinite(celsius)
    if not is_crown.any():
        return np.zeros(0, bool)
    places = place[is_crown].astype(int)
    crowns = np.bincount(places, minlength=_PLACES**2)
    taken = crowns / np.bincount(place[is_placed].astype(int), minlength=_PLACES**2).clip(1)
    is_usual = taken[places] > taken.max() / 2
    rows, cols = (np.argwhere(is_crown) * pixel // _PLOT).astype(int).T
    plot, values = rows * (cols.max() + 1) + cols, celsius[is_crown]
    has_crown = np.bincount(plot, is_usual) >= _FEWEST
    every, usual = (
        np.bincount(plot, values * weight)[has_crown] / np.bincount(plot, weight)[has_crown]
        for weight in (np.ones(len(plot)), is_usual)
    )
    # A shaded side of the crowns cools every plot alike, and weeds do not.
    cooling = usual - every
    return cooling > _COOLER + (max(np.percentile(cooling, 25), 0) if len(cooling) else 0)
