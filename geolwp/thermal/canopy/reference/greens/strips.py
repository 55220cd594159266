"""Finds sown strips between the rows, by the wave that they make in the green's temperature.

The green's own pattern can miss them. Its strongest waves may be the diagonals of a lattice of
trees, along which trees and grass look like one band. Where grass fills the alleys it has none.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from geolwp.engine.layers import Derived, Layer, from_array
from geolwp.engine.statistics import sample_windows
from geolwp.io.grid import Window
from geolwp.thermal.canopy.pattern.finding import find_pattern
from geolwp.thermal.canopy.pattern.planting import Pattern
from geolwp.thermal.canopy.reference.greens.profiles import (
    PLACES,
    Profiles,
    mean_around,
    measure_profiles,
)
from geolwp.thermal.canopy.reference.greens.rows import has_two_greens

_USUAL_SPACING = 4.0  # metres, where the green shows no rows
_ROWS, _SIDES = 14, (192, 1280)  # of a part that is tried first: in rows, and its limits in pixels
_PARTS = 3
_EVEN = 0.7  # °C, as a standard deviation; two greens that matter give more
_FEW = 0.2  # share of the green; with fewer pure pixels, those on its rim must serve too
_LEAST_SEEN = 0.5  # share of the green
_BARE, _UNBROKEN = 0.1, 0.85  # shares of green: in a cell, and along a strip


def find_strips(
    leaf: Layer, green_heat: Layer, heat: Layer, pixel: float, rows: Pattern | None
) -> tuple[Pattern, Profiles] | None:
    """The pattern across which two greens take turns, if there are two. `rows` is the green's."""
    period = round(rows.period if rows else _USUAL_SPACING / pixel)
    windows = sample_windows(leaf, 2 * period, 12)
    pure = sum(np.isfinite(green_heat.read(each)).sum() for each in windows)
    if pure < _FEW * sum(np.nansum(leaf.read(each)) for each in windows):
        green_heat = Derived(lambda share, t: np.where(share > 0.85, t, np.nan), leaf, heat)
    heats = (each[np.isfinite(each)] for each in map(green_heat.read, windows))
    spreads = [each.std() for each in heats if each.size]
    if not spreads or np.percentile(spreads, 75) < _EVEN:
        return None
    whole, side = leaf.grid.window, int(np.clip(_ROWS * period, *_SIDES))
    is_small = whole.height * whole.width <= _PARTS * side**2
    # Weeds and uneven leaves get this far too, and are spared the passes over the whole mosaic.
    if is_small or any(
        _two_greens(_part(leaf, window), _part(green_heat, window), period, rows)
        for window in sample_windows(green_heat, side, _PARTS)
    ):
        return _two_greens(leaf, green_heat, period, rows)
    return None


def _part(layer: Layer, window: Window) -> Layer:
    return from_array(layer.grid.part(window), layer.read(window))


def _two_greens(
    leaf: Layer, green_heat: Layer, period: int, rows: Pattern | None
) -> tuple[Pattern, Profiles] | None:
    def above_usual(celsius: np.ndarray, share: np.ndarray) -> np.ndarray:
        """Bare ground is 0, so that a single green makes no wave."""
        return np.nan_to_num(celsius - mean_around(celsius, share > 0, 2 * period)) + 0 * share

    layers = [Derived(above_usual, green_heat, leaf, halo=2 * period)]
    if rows and rows.crossing:  # where the two are about as warm, a strip shows by its shape
        layers.append(Derived(np.negative, leaf))
    for pattern in (each for layer in layers for each in _lines_of(find_pattern(layer))):
        # Soil warms both rims of a row, which makes a wave of half the rows' spacing.
        if not pattern.seen.any() or (rows and pattern.period < 0.58 * period):
            continue
        profiles = measure_profiles(pattern, leaf, green_heat)
        if _is_grassed(pattern, profiles):
            return pattern, profiles
    return None


def _is_grassed(pattern: Pattern, profiles: Profiles) -> bool:
    green = profiles.green.sum(-1)
    planted = (pattern.block > 0) & (profiles.greenness(slice(None)) > _BARE)
    if green[pattern.seen & planted].sum() <= _LEAST_SEEN * green.sum():
        return False
    # A wave of the camera's or of the irrigation's own crosses the rows, and meets no strip.
    fullest = max(np.median(profiles.greenness(np.array([n]))[planted]) for n in range(PLACES))
    # The wave shows best among weeds, so those cells alone would make them look sown.
    return bool(fullest > _UNBROKEN) and all(
        has_two_greens(pattern, profiles, cells) for cells in (planted, pattern.seen)
    )


def _lines_of(pattern: Pattern | None) -> Iterator[Pattern]:
    """The ways in which rows can run: in a lattice, along either side or either diagonal."""
    if pattern is None:
        return
    yield pattern
    if (crossing := pattern.crossing) is None:
        return
    rows = replace(pattern, crossing=None)
    yield replace(crossing, crossing=rows)
    for sign in (1, -1):
        yield replace(
            rows,
            wave=rows.wave + sign * crossing.wave,
            phase=rows.phase + sign * crossing.phase,
            stretch=rows.stretch * crossing.seen,
            block=rows.block * (crossing.block > 0),
        )
