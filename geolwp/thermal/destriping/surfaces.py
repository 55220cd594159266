"""Which cells speak for the crop and which for bare ground, and how far each can be trusted."""

import math
from dataclasses import dataclass

import numpy as np

from geolwp.thermal.destriping.bands import Bands
from geolwp.thermal.destriping.ground import LARGEST_STEP
from geolwp.thermal.destriping.profiles import Lines

_BARE = 5.5  # °C above the coolest crop on the same line, whose own patches reach 4
_BARE_TEXTURE = 2.0  # °C SD; rougher ground has plants on it
_LEAST_BARE = 0.003  # of the mosaic
_PURE = 2.5  # °C below the warmest ground on a line, within which no crop is mixed in
_LAG = 8.0  # metres, about that of flight lines
_STRAIGHT = 0.16  # radians SD of a wave's phase along its lines
_EVERY = 11  # of the cells, one is sampled


@dataclass(frozen=True)
class Surfaces:
    """Weights of the cells."""

    whole: np.ndarray
    crop: np.ndarray
    bare: np.ndarray  # roads and margins


def surfaces_of(lines: Lines) -> Surfaces:
    ground = lines.ground
    evenness, is_bare = _evenness(lines), _bare(lines)
    is_crop = ground.usable & ~ground.around(is_bare)
    crop = evenness * ground.inside(is_crop)
    whole = evenness * ground.usable
    # A narrow road lies wholly near its edges, but its warm middle is pure.
    warmest = np.full(len(lines.places), -np.inf, np.float32)
    np.maximum.at(warmest, lines.bin[is_bare], ground.level[is_bare])
    is_pure = is_bare & ground.has_neighbours & (ground.level > warmest[lines.bin] - _PURE)
    if is_pure.sum() < _LEAST_BARE * ground.has_data.sum():
        return Surfaces(whole, crop, 0 * whole)
    middles = is_pure * np.minimum(evenness / np.median(evenness[is_pure]), 1)
    return Surfaces(whole, crop, np.maximum(middles, whole * is_bare))


def unevenness(lines: Lines, bands: Bands, is_crop: np.ndarray) -> float:
    """°C SD of what is left beside `bands`: how much more the crop varies across lines than along.

    Second differences leave out the field's smooth changes.
    """
    ground = lines.ground
    level = np.where(is_crop, ground.level - ground.smoothed(lines.offsets_of(bands)), np.nan)
    starts, ends = np.array(is_crop.nonzero())[:, ::_EVERY], np.array(level.shape)[:, None]
    level, variances = np.pad(level, (0, 1), constant_values=np.nan), []
    lag, (width, height) = max(_LAG, 4 * ground.blur), ground.overview.grid.pixel_size
    for angle in (lines.angle, lines.angle + math.pi / 2):
        step = np.array([[math.sin(angle) / height], [math.cos(angle) / width]]) * lag / 3
        path = [level[*np.rint(starts + n * step).astype(int).clip(-1, ends)] for n in range(7)]
        bends = (path[0] - 2 * path[3] + path[6])[np.isfinite(sum(path))]  # with no road between
        if len(bends) < 0.2 * starts.shape[1]:
            return 0.0
        variances.append(bends.var())
    across, along = variances
    # In a small mosaic, a few patches may line up by chance.
    squares = len(bends) * _EVERY * width * height / lag**2
    is_streaked = across > along * math.exp(min(5 / math.sqrt(squares), 3))
    return math.sqrt((across - along) / 6) if is_streaked else 0.0


def wanders(lines: Lines, bands: Bands, crop: np.ndarray) -> bool:
    """Whether soft bands shift sideways along their lines, as those of a soil do.

    The field's own patches change their size as much as their place, which gives the yardstick.
    """
    ground = lines.ground
    profile = lines.profile(lines.slope(ground.smooth), crop)
    slopes = bands.steps @ bands.edges(lines.places, math.hypot(lines.blur, ground.blur))
    moves = np.gradient(slopes)
    terms = np.stack([slopes, moves * slopes.std() / moves.std(), np.ones(len(slopes))])
    totals, weights = (each[::2] + each[1::2] for each in (profile.totals, profile.weights))
    covariances = np.linalg.inv((terms * weights[:, None]) @ terms.T + 1e-6 * np.eye(3))
    fits = (covariances @ (totals @ terms.T)[..., None])[:, :2, 0]
    size, place = np.sqrt(np.cov(fits.T, aweights=1 / covariances[:, 1, 1], ddof=0).diagonal())
    return bool(place > max(_STRAIGHT, 1.5 * size))


def _evenness(lines: Lines) -> np.ndarray:
    """Low where the ground has features of its own, which the rest of its line lacks."""
    ground = lines.ground
    across, along = lines.slope(ground.smooth), lines.slope(ground.smooth, math.pi / 2) ** 2
    usual = 8 * (float(np.median(along[ground.usable][::5])) + (0.02 / ground.blur) ** 2)
    common = lines.profile(across, ground.usable / (usual + along)).slope.astype(np.float32)
    return 1 / (1 + ground.smoothed((across - common[lines.bin]) ** 2 + along) / usual)


def _bare(lines: Lines) -> np.ndarray:
    """Much warmer than the crop on its line or than a stripe could make it, or without its rows."""
    ground = lines.ground
    level, texture, usable = ground.level, ground.texture, ground.usable
    totals, counts = lines.sums(level * usable), lines.sums(usable)
    parts = np.where(counts > 0.2 * counts.max(axis=0), totals / (counts + 1e-9), np.inf)
    limits = np.minimum(np.partition(parts, 2, axis=0)[2] + _BARE, ground.cool + LARGEST_STEP)
    rough = np.percentile(texture[usable][::5], 70)
    lacks_rows = (texture < 0.45 * rough) & (rough > _BARE_TEXTURE) & (level > ground.cool + 1)
    return ground.has_data & (texture < _BARE_TEXTURE) & ((level > limits[lines.bin]) | lacks_rows)
