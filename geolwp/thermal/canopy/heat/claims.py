"""Weighs the claim of the rows' coolest band to be the crop against that of one rival.

Plants have gaps, where the ground shows; soil, water and wet strips run on unbroken. Leaves vary
with their water from place to place, where water, grass and deep shade do not. They are also
smoother than soil, and wider than their own shade.
"""

from dataclasses import dataclass

import numpy as np

from geolwp.thermal.canopy.heat.clues import TWO_SURFACES, WIDEST_STRESS, Clues, is_steadier
from geolwp.thermal.canopy.heat.profiles import BINS, Profiles
from geolwp.thermal.canopy.heat.shapes import CREST, DISTINCT, SHOULDER, TROUGH

_FEW_HOLES = 0.003  # of a band's pixels; noise makes this many
_MANY_HOLES = 0.025  # and ragged edges no more than this
_CLODS = 0.65  # °C; dry soil in the sun is rougher than this
_ABOVE_WATER = 9.0  # °C by which leaves can be warmer than the water between them
CLOSE = 1.4 * DISTINCT  # °C; two bands of one crop differ by less
_EVEN = 0.55  # °C; a band that varies less from place to place shows no stress
_STRESSED = 1.0  # and one that varies more is no water or shade


@dataclass(frozen=True)
class Band:
    """What is measured of one band, over the cells where it has the same rival."""

    cells: int
    level: float  # °C
    width: float  # bins
    holes: float
    roughness: float
    variation: float  # °C from cell to cell, as a standard deviation

    def has_more_gaps_than(self, other: "Band") -> bool:
        # It takes more to overturn the usual order, in which the crop is the cooler.
        chance = _FEW_HOLES + (0.2 / self.cells if self.level > other.level else 0)
        # Ragged edges alone make holes in a narrow band.
        return self.holes > 1.6 * other.holes + chance and self.width > min(3, other.width / 2)

    def follows(self, other: "Band") -> bool:
        """Whether both move alike, as leaves do with stress. So does all with a camera's drift."""
        return other.variation > _EVEN and abs(self.variation / other.variation - 1) < 0.15

    def is_steadier_than(self, other: "Band") -> bool:
        return is_steadier(self.variation, other.variation)


def is_coolest_the_crop(kind: int, cool: Band, rival: Band, clues: Clues) -> bool:
    """Against one rival of this kind."""
    # Film on both sides of each row is taken for two rows, with leaves and soil between by turns.
    is_unbroken = cool.holes < 2 * _FEW_HOLES and cool.variation < _CLODS
    if is_unbroken and rival.holes > 0.1 and rival.width > 0.6 * cool.width:
        return False
    if rival.level > clues.hottest:
        return True
    if kind != CREST and cool.roughness > TWO_SURFACES and cool.width < rival.width:
        return False  # a thin, ragged strip of film or water beside the leaves
    if rival.roughness > TWO_SURFACES:
        return True
    if rival.variation > WIDEST_STRESS / 2 and not cool.is_steadier_than(rival):
        return True  # it is plants in some cells and soil in others, as where rows are skipped
    if cool.level < clues.coldest:
        return kind == SHOULDER and rival.width < 0.5 * cool.width
    if rival.level > cool.level + WIDEST_STRESS and cool.level > clues.hottest - 20:
        return True
    if kind == CREST:
        return not _may_crest_be_crop(cool, rival, clues)
    if cool.roughness > TWO_SURFACES:
        return False
    if kind == TROUGH and rival.level - cool.level < 0.8 * DISTINCT:  # twin rows are alike
        return True
    is_close = rival.level - cool.level < CLOSE
    if kind == SHOULDER and is_close and max(cool.variation, rival.variation) < _EVEN:
        return True  # in rows that nearly close, shade and leaves are alike throughout
    if is_close and rival.follows(cool):
        return True  # the sunlit flank, or a twin row
    if kind == SHOULDER and cool.variation > max(_STRESSED, 2.7 * rival.variation):
        return True  # shade of any width, which stress does not move
    if is_unbroken and rival.level > cool.level + _ABOVE_WATER and rival.width > cool.width:
        return False
    if rival.has_more_gaps_than(cool):
        is_fringe = kind == SHOULDER and rival.width < 0.5 * cool.width
        return is_fringe and not cool.is_steadier_than(rival)
    if rival.variation > max(4 * cool.variation, _EVEN) and rival.width > 0.7 * cool.width:
        return False  # as even as grass beside leaves, whatever holes its ragged edges make
    # Shade has the gaps of the row that casts it, and follows its temperature. Around midday it is
    # also the narrower.
    ratio, is_far = rival.width / cool.width, rival.level - cool.level > 5
    is_calm = rival.variation < 1.15 * cool.variation + 0.1
    if cool.has_more_gaps_than(rival) and (ratio < 1.6 if is_far else ratio < 1.4 and is_calm):
        return True
    if ratio < 1.6 and rival.is_steadier_than(cool):
        return True
    if ratio < 1 and rival.variation < 0.6 * cool.variation:  # stress moves leaves more than shade
        return True
    return kind == SHOULDER and (ratio < 0.5 or (ratio < (1.3 if is_far else 0.8) and is_calm))


def is_its_shade(cool: Band, shoulder: Band, sunward: np.ndarray) -> bool:
    """A cool band on the sun's side is no shade. With the shoulder's gaps, it is no wet strip."""
    has_gaps = cool.holes > max(1.5 * _FEW_HOLES, 0.4 * shoulder.holes)
    return has_gaps and cool.roughness < 1.3 * shoulder.roughness and sunward.mean() < -0.7


def _may_crest_be_crop(cool: Band, warm: Band, clues: Clues) -> bool:
    """With water, wet soil or grass as the cool band."""
    # Flecks of sun make gaps in a shaded furrow too, but stress does not move it with the leaves.
    is_stressed = cool.variation > max(_STRESSED, 1.8 * warm.variation)
    if is_stressed and cool.width > warm.width and cool.roughness < warm.roughness:
        return False
    if warm.has_more_gaps_than(cool):
        # Plants that touch across a narrow alley make gaps in it too.
        return not (warm.width < 0.7 * cool.width and warm.is_steadier_than(cool))
    if warm.level > clues.hottest - 4:
        return False
    if (
        cool.holes < _FEW_HOLES / 2
        and warm.holes > 1.5 * _FEW_HOLES
        and cool.is_steadier_than(warm)
    ):
        return True
    is_leaflike = warm.level < clues.coolest_dry_soil or (
        warm.roughness < _CLODS and warm.level < cool.level + _ABOVE_WATER
    )
    has_gaps = cool.has_more_gaps_than(warm)
    is_broken = has_gaps and (cool.width > 0.7 * warm.width or cool.holes > _MANY_HOLES)
    if is_leaflike and cool.is_steadier_than(warm) and not is_broken:
        return True
    is_furrow = warm.width > 2.5 * cool.width and warm.variation > 3 * cool.variation
    if is_furrow and warm.level < cool.level + _ABOVE_WATER and not has_gaps:
        return True
    # Uneven leaves are rougher than soil too, but by more than water or wet soil ever is.
    is_more_even = 1.4 * max(warm.roughness, 0.18) < cool.roughness < 0.8
    is_more_even &= cool.variation < min(0.45, warm.variation + 0.2)
    is_broad = warm.width > 3.5 * cool.width and warm.holes > _FEW_HOLES
    return (is_more_even or is_broad) and not has_gaps


def measured(profiles: Profiles, shape: np.ndarray, cells: np.ndarray, bins: np.ndarray) -> Band:
    shapes, own = shape[cells], bins[cells]
    off = np.abs(shapes - shapes[np.arange(len(own)), own][:, None])
    apart = np.abs((np.arange(BINS) - own[:, None] + BINS // 2) % BINS - BINS // 2)
    alike = off < np.maximum(0.04 * np.ptp(shapes, axis=1), DISTINCT / 2)[:, None]
    heart = alike & (apart <= 1)
    levels = profiles.level[cells][np.arange(len(own)), own]
    low, level, high = np.percentile(levels, [16, 50, 84])
    return Band(
        cells=len(own),
        level=float(level),
        width=float((alike & (apart <= 5)).sum(1).mean()),
        holes=float(profiles.holes[cells][heart].mean()),
        roughness=float(np.median(profiles.roughness[cells][heart])),
        variation=float(high - low) / 2,
    )
