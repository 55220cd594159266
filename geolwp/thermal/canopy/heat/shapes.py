"""Finds the bands in a profile across the rows: its coolest one, and any rival to that."""

import numpy as np

from geolwp.compiled import compiled_in_place, compiled_part
from geolwp.thermal.canopy.filters import spread
from geolwp.thermal.canopy.heat.profiles import BINS, median_of
from geolwp.thermal.canopy.pattern.planting import Pattern

# A rival is a level band beside the coolest, a second cool band, or a broad warmest one.
COOLEST, SHOULDER, TROUGH, CREST = range(4)
DISTINCT = 1.0  # °C; bands that differ less need not be told apart


def pooled(level: np.ndarray, pattern: Pattern, rows: np.ndarray) -> np.ndarray:
    """The median of the profiles around each cell, each less its mean. A cell that lies across the
    edge of a dry block has a jagged one, and is outvoted."""
    shape = np.zeros(level.shape, np.float32)
    centred = np.where(rows[..., None], level - level.mean(-1, keepdims=True), 0)
    _pool(centred.astype(np.float32), pattern.stretch * rows, np.empty(9, np.float32), shape)
    return np.dstack([spread(shape[..., n], rows) for n in range(BINS)])


def flattest_near(shape: np.ndarray, bins: np.ndarray) -> np.ndarray:
    """The middle of the band that each cell's bin lies in or beside."""
    steps = np.array([0, -1, 1, -2, 2])
    # The bottom of a narrow trough is level too, or a broad shadow beside it would win.
    slope = np.abs(np.roll(shape, 1, -1) - np.roll(shape, -1, -1))
    near = np.take_along_axis(slope, (bins[..., None] + steps) % BINS, -1)
    return (bins + steps[(near + 0.4 * steps**2).argmin(-1)]) % BINS


@compiled_in_place
def _pool(centred: np.ndarray, stretch: np.ndarray, around: np.ndarray, shape: np.ndarray) -> None:
    height, width = stretch.shape
    for cell in range(height * width):
        i, j = divmod(cell, width)
        for n in range(BINS if stretch[i, j] else 0):
            count = 0
            for k in range(max(i - 1, 0), min(i + 2, height)):
                for m in range(max(j - 1, 0), min(j + 2, width)):
                    if stretch[k, m] == stretch[i, j]:
                        around[count], count = centred[k, m, n], count + 1
            shape[i, j, n] = median_of(around, count)


def find_bands(shape: np.ndarray, crest: int) -> np.ndarray:
    """For each kind of band and each cell, the bin in its middle, or −1 if there is none.

    A crest must be `crest` bins wide.
    """
    profiles = shape.reshape(-1, BINS)
    found = np.full((4, len(profiles)), -1, np.int64)
    _find_bands(profiles, profiles.argmin(axis=1), profiles.argmax(axis=1), crest, found)
    return found.reshape(4, *shape.shape[:2])


@compiled_in_place
def _find_bands(
    profiles: np.ndarray, lowest: np.ndarray, highest: np.ndarray, crest: int, found: np.ndarray
) -> None:
    for n in range(len(profiles)):
        _bands_of(profiles[n], lowest[n], highest[n], crest, found[:, n])


@compiled_part
def _bands_of(
    profile: np.ndarray, lowest: int, highest: int, crest: int, found: np.ndarray
) -> None:
    floor, contrast = profile[lowest], profile[highest] - profile[lowest]
    found[COOLEST] = _middle(profile, lowest, max(0.04 * contrast, DISTINCT / 3))[0]
    flattest = max(0.06 * contrast, 0.7)
    for n in range(BINS):
        own, before, after = profile[n], profile[n - 1], profile[(n + 1) % BINS]
        unevenness = max(own, before, after) - min(own, before, after)
        is_between = DISTINCT < own - floor < contrast - max(1.2, 0.2 * contrast)
        if own <= min(before, after) and _barrier(profile, n, lowest) > max(1.0, 0.18 * contrast):
            if found[TROUGH] < 0 or own < profile[found[TROUGH]]:
                found[TROUGH] = n
        elif is_between and unevenness < min(flattest, 0.5 * (own - floor)):
            found[SHOULDER], flattest = n, unevenness
    middle, width = _middle(profile, highest, 0.15 * contrast)
    if contrast > 1.5 * DISTINCT and width >= crest:
        found[CREST] = middle


@compiled_part
def _middle(profile: np.ndarray, start: int, within: float) -> tuple[int, int]:
    """The middle and the length of the run of bins that are level with `start`."""
    left = right = start
    while right - left < BINS - 1 and abs(profile[(left - 1) % BINS] - profile[start]) < within:
        left -= 1
    while right - left < BINS - 1 and abs(profile[(right + 1) % BINS] - profile[start]) < within:
        right += 1
    return (left + right) // 2 % BINS, right - left + 1


@compiled_part
def _barrier(profile: np.ndarray, start: int, end: int) -> float:
    """How far the profile rises above `start` on the lower of the two ways round to `end`."""
    ahead = behind = profile[start]
    for step in range((end - start) % BINS):
        ahead = max(ahead, profile[(start + step) % BINS])
    for step in range((start - end) % BINS):
        behind = max(behind, profile[(start - step) % BINS])
    return min(ahead, behind) - profile[start]
