"""Follows each row from its coolest place towards the sun.

Outside the tropics, rows that run east and west cast their midday shade towards the pole. Their
coolest place is then the shaded flank, or the shade itself. Whatever lies between it and the soil
on the sun's side is sunlit leaves, without which the crop would read too cool.
"""

from dataclasses import dataclass

import numpy as np

from geolwp.io.grid import Grid
from geolwp.thermal.canopy.heat.pixels import PLACES
from geolwp.thermal.canopy.heat.profiles import BINS
from geolwp.thermal.canopy.pattern.planting import Pattern

MOST_SUNLIT = 3.0  # °C by which the sunlit flank can be warmer than the shaded one
_TILTED = 0.7  # °C; flanks that differ less need not be told apart
_TROPICS = 24.0  # degrees of latitude
_FACING = 0.7  # cosine; the shade of rows that run nearer north and south changes sides at noon


@dataclass(frozen=True)
class SunSide:
    """For each cell."""

    rise: np.ndarray  # °C from the crop's centre to its last pure place towards the sun
    sunlit: np.ndarray  # a bit for each of PLACES on the way there
    shaded: np.ndarray  # and for those on the far side of the centre

    @property
    def tilt(self) -> np.ndarray:
        """The rise, where it is that of sunlit leaves, and else 0."""
        return self.rise * ((self.rise > _TILTED) & (self.rise < MOST_SUNLIT))

    def moved(self, gate: np.ndarray) -> np.ndarray:
        return np.where(self.tilt > 0, gate & ~self.shaded | self.sunlit, gate)


def follow_to_the_sun(
    shape: np.ndarray, centre: np.ndarray, pattern: Pattern, blur: float
) -> SunSide:
    """`shape` is each cell's profile, `centre` the bin of its crop, and `blur` is in pixels."""
    ratio, steps, side = (
        PLACES // BINS,
        np.arange(PLACES // 2),
        side_of_the_sun(pattern)[..., None],
    )
    places = (ratio * centre[..., None] + side * steps) % PLACES
    below, above = (
        np.take_along_axis(shape, n % BINS, -1) for n in (places // ratio, -(-places // ratio))
    )
    rises = (below + above) / 2 - below[..., :1]
    is_soil = rises > (shape.max(-1, keepdims=True) - below[..., :1]) / 2
    # Ragged edges add about half a pixel to the blur, and each pixel's own rim allows for them.
    warmed = max(2.6 * (blur - 0.6), 2)
    last = is_soil.argmax(-1) - 0.5 - warmed * PLACES / pattern.period
    is_pure = steps <= last[..., None]
    # A profile that falls again has crossed the gap between twin rows.
    is_gap = (is_pure & (np.maximum.accumulate(rises, -1) > rises + _TILTED)).any(-1)
    behind = (ratio * centre[..., None] - side * steps[1:]) % PLACES
    return SunSide(
        rise=np.where(is_pure, rises, 0).max(-1) * ~is_gap,
        sunlit=np.bitwise_or.reduce(is_pure << places, -1),
        shaded=np.bitwise_or.reduce(1 << behind, -1),
    )


def poleward_of(grid: Grid) -> np.ndarray:
    """A unit step of columns and rows away from the midday sun, or zero if that is unknown."""
    if grid.latitude is None or not _TROPICS < abs(grid.latitude) < 90:
        return np.zeros(2)
    step = np.linalg.solve(grid.compass, [0, grid.latitude])
    return step / np.hypot(*step)


def side_of_the_sun(pattern: Pattern) -> np.ndarray:
    """1 where it lies towards rising positions across the rows, −1 away, and 0 if unknown."""
    away = pattern.wave @ poleward_of(pattern.grid)
    is_facing = np.abs(away) > _FACING * np.linalg.norm(pattern.wave, axis=-1)
    return (-np.sign(away) * is_facing).astype(np.int64)
