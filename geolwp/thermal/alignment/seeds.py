"""Finds a first foothold: one patch, searched for at every allowed shift, rotation and scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy import fft

from geolwp.errors import EvidenceError
from geolwp.thermal.alignment.limits import Limits
from geolwp.thermal.alignment.pair import Pair, centre_of, window_at
from geolwp.thermal.alignment.sites import distances, lattice, shown_in_reference, spacing, visit
from geolwp.thermal.alignment.structure import Peak, best_matches, spectra
from geolwp.thermal.alignment.transform import Transform, turning

_PATCH = 128  # pixels of the level
_TURN_STEP = 0.04  # half of it moves the patch's rim by about a pixel
_EASY_REACH, _LONGEST_REACH = 128, 640  # pixels of the level
_PATCHES_A_LEVEL = 6
_HEIGHT, _LEAD = 3.5, 1.2
_FLAT = 0.02  # °C; less than any camera's noise


@dataclass(frozen=True)
class Seed:
    """A transform that holds around one point, to within a few pixels of the level."""

    transform: Transform
    point: np.ndarray
    level: int


def textured_sites(pair: Pair) -> np.ndarray:
    """Points spread over the part of the thermal mosaic that has data, and is not uniform."""

    def spread(point: np.ndarray) -> float:
        values = pair.thermal(window_at(point, 1, 16), 1)
        return float(np.nanstd(values)) if np.isfinite(values).mean() > 0.5 else np.nan

    for count in (150, 3000):  # the second for mosaics that are mostly empty
        points = lattice(pair.grid, max(12, spacing(pair.grid, count)))
        spreads = np.array(visit(spread, points, "Looking for texture"))
        if (spreads > _FLAT).sum() >= 30:
            break
    if not (spreads > _FLAT).any():
        raise EvidenceError(
            f"{pair.mosaic.name} has no texture to match: it is uniform or nearly empty. Check "
            "the export, or give --control-points."
        )
    return points[spreads > _FLAT]


def within_reference(pair: Pair, sites: np.ndarray, limits: Limits) -> np.ndarray:
    """The sites that the reference may show: those surely within it, if there are any."""
    near, inside = limits.near(pair, sites), shown_in_reference(pair, sites, Transform())
    return sites[inside if inside.any() else near]


def find_seeds(pair: Pair, sites: np.ndarray, limits: Limits) -> Iterator[Seed]:
    """Matches that stand out from all others within the limits, the cheapest to find first."""
    middle = sites[distances(sites, sites.mean(axis=0, keepdims=True)).argmin()]
    levels = _levels(pair, sites, limits.reach(pair, middle))
    points = {level: _spread(sites, middle, _PATCH * level / 2) for level in levels}
    for rank in range(_PATCHES_A_LEVEL):
        for level in levels:
            if rank < len(points[level]) and (
                seed := _search(pair, points[level][rank], level, limits)
            ):
                yield seed


def _levels(pair: Pair, sites: np.ndarray, reach: float) -> list[int]:
    """From the finest level that is quick to search, outwards."""
    side = math.sqrt(np.prod(np.ptp(sites, axis=0) + 16))
    levels = [pair.finest << n for n in range(8) if n == 0 or side / (pair.finest << n) >= 100]
    levels = [level for level in levels if reach / level <= _LONGEST_REACH] or levels[-1:]
    easy = next((level for level in levels if reach / level <= _EASY_REACH), levels[-1])
    return sorted(levels, key=lambda level: abs(math.log2(level / easy) + 0.1))[:4]


def _spread(sites: np.ndarray, middle: np.ndarray, apart: float) -> list[np.ndarray]:
    """The middle, then points far from each other but clear of the rim."""
    away = distances(sites, middle[None])
    inner, chosen = sites[away <= np.quantile(away, 0.6)], [middle]
    while len(chosen) < _PATCHES_A_LEVEL:
        gaps = distances(inner, np.array(chosen))
        if gaps.max() < apart / 2:
            break
        chosen.append(inner[gaps.argmax()])
    return chosen


def _search(pair: Pair, point: np.ndarray, level: int, limits: Limits) -> Seed | None:
    turns = limits.turns(_TURN_STEP)
    source = window_at(point, level, 2 * math.ceil(_PATCH * 0.72 / limits.scales[0]))
    thermal, point = pair.thermal(source, level), centre_of(source, level)
    reach = min(math.ceil(limits.reach(pair, point) / level) + 4, 2 * _LONGEST_REACH)
    around = window_at(point, level, 2 * fft.next_fast_len(_PATCH // 2 + reach, real=True))
    area = spectra(pair.colours_in([around], level, Transform()), around.width)

    def match(turn: complex) -> Peak:
        onto_patch = turning(turn, pair.grid.pixel_size).through(
            np.full(2, (source.width - 1) / 2), np.full(2, (_PATCH - 1) / 2)
        )
        matrix = np.column_stack([onto_patch.linear, onto_patch.offset])
        patch = cv2.warpAffine(thermal, matrix, (_PATCH, _PATCH), borderValue=np.nan)
        return best_matches(patch[None], area)[0]

    peaks = visit(match, turns, "Searching for the mosaic", batch=2)
    best, turn = max(zip(peaks, turns, strict=True), key=lambda each: each[0].height)
    # A match elsewhere is a rival at whatever rotation it was found.
    rivals = [each.height for each in peaks if math.dist(each.shift, best.shift) > 8]
    if not (best.stands_out(_HEIGHT, _LEAD) and best.height >= _LEAD * max(rivals, default=0)):
        return None
    transform = turning(turn, pair.grid.pixel_size).through(point, point + level * best.shift)
    return Seed(transform, point, level)
