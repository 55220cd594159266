"""Decides which band of the rows is the crop: the coolest, unless another has as good a claim."""

from dataclasses import dataclass

import numpy as np

from geolwp.errors import EvidenceError
from geolwp.io.grid import Window
from geolwp.thermal.canopy.doubt import SETTLED_BY
from geolwp.thermal.canopy.filters import inner_of
from geolwp.thermal.canopy.heat.claims import CLOSE, is_coolest_the_crop, is_its_shade, measured
from geolwp.thermal.canopy.heat.clues import TWO_SURFACES, Clues
from geolwp.thermal.canopy.heat.flanks import hides_stress
from geolwp.thermal.canopy.heat.profiles import BINS, Profiles
from geolwp.thermal.canopy.heat.shapes import (
    COOLEST,
    CREST,
    DISTINCT,
    SHOULDER,
    TROUGH,
    find_bands,
    flattest_near,
    pooled,
)
from geolwp.thermal.canopy.heat.sunside import side_of_the_sun
from geolwp.thermal.canopy.heat.weeds import misled_by_weeds
from geolwp.thermal.canopy.pattern.planting import Pattern

WEEDS = CREST + 1
_RIVALS = {
    SHOULDER: "Beside the coolest band of the rows lies a warmer one that may as well be the crop, "
    "as when shade, a wet strip or mulch is cooler than the leaves.",
    TROUGH: "The rows have two cool bands, and either may be the crop, as when grass grows in the "
    "alleys.",
    CREST: "The warm band of the rows may be the crop, as when furrows are flooded.",
}
DOUBTS = {kind: f"{reason} {SETTLED_BY}" for kind, reason in _RIVALS.items()} | {
    WEEDS: "In many patches the ground between the rows is cooler than they are, as under weeds, "
    "and hides where they run. Give --reference (RGB or multispectral) or --surface (heights), or "
    "leave those patches out with --exclude."
}
_RESOLVED = 5  # pixels from row to row; fewer show no third band
_NEVER_CLOSE = 1.8  # metres; between wider rows, a narrow warm band is no mere furrow
_FEWEST = 8  # cells, for a band to be measured
_COMMON = 0.08  # of a stretch's cells; a rival in fewer is an accident of the ground


@dataclass(frozen=True)
class Choice:
    """For each cell."""

    shape: np.ndarray  # the profile, pooled with its neighbours'
    centre: np.ndarray  # the bin in the middle of the crop
    twin: np.ndarray  # and of a second band of it, as a twin row or a sunlit flank is, or −1
    doubt: np.ndarray  # the rival that could not be ruled out, or 0


def choose_bands(profiles: Profiles, pattern: Pattern, rows: np.ndarray, clues: Clues) -> Choice:
    """`rows` marks the cells that show rows."""
    shape = pooled(profiles.level, pattern, rows)
    bands = find_bands(shape, 2 if pattern.spacing > _NEVER_CLOSE else 4)
    centre, doubt = bands[COOLEST].copy(), np.zeros(rows.shape, np.uint8)
    twin = np.full(rows.shape, -1)
    # A cell across a skipped row, or the edge of a dry block, has two surfaces in one band.
    is_plain = np.take_along_axis(profiles.roughness, centre[..., None], -1)[..., 0] < TWO_SURFACES
    is_plain &= profiles.holes.mean(-1) < 0.1
    # The last row alternates with the headland.
    alternation = np.nan_to_num(profiles.alternation) * inner_of(rows)
    sunward = side_of_the_sun(pattern) * _side_of(bands[SHOULDER], centre, shape)
    fewest = min(_FEWEST, 0.2 * rows.sum())

    def weigh(stretch: np.ndarray, witnesses: np.ndarray) -> None:
        for kind in (CREST, SHOULDER, TROUGH) if pattern.period > _RESOLVED else (CREST,):
            cells = witnesses & (bands[kind] >= 0)
            if cells.sum() <= max(_COMMON * witnesses.sum(), fewest):
                continue
            cool, rival = (measured(profiles, shape, cells, bands[k]) for k in (COOLEST, kind))
            if kind == SHOULDER and is_its_shade(cool, rival, sunward[cells]):
                continue
            if not is_coolest_the_crop(kind, cool, rival, clues):
                doubt[stretch & (bands[kind] >= 0)] = kind
            elif kind != CREST and rival.level - cool.level < CLOSE:
                twin[stretch] = bands[kind][stretch]

    scraps, their_witnesses = np.zeros((2, *rows.shape), bool)
    for number in np.unique(pattern.stretch[rows]):
        stretch = rows & (pattern.stretch == number)
        # On the rim, the headland shows through every band and would count as gaps.
        witnesses = inner_of(stretch)
        if is_plain[witnesses].mean() > 0.4:
            witnesses = witnesses & is_plain
        if witnesses.sum() > fewest:
            weigh(stretch, witnesses)
        elif not pattern.is_reversed[stretch].any():
            scraps, their_witnesses = scraps | stretch, their_witnesses | witnesses
        if hides_stress(profiles.level[witnesses], shape[witnesses]):
            doubt[stretch] = SHOULDER
        # Every other row is something else. Rows that were skipped are odd and even by turns.
        least, most = np.percentile(alternation[witnesses], [30, 70])
        if max(least, -most) > DISTINCT:
            doubt[stretch] = TROUGH
        if pattern.is_reversed[stretch].any():
            _follow_the_rows(profiles, shape, stretch, centre, doubt, clues)
    weigh(scraps, their_witnesses)  # weeds break the rows into stretches too small to weigh alone
    _follow_the_points(pattern, shape, centre, doubt, clues)
    is_on_line = (centre + BINS // 4) % BINS < BINS // 2
    doubt[misled_by_weeds(profiles, pattern, rows & is_on_line)] = WEEDS
    return Choice(shape, centre, twin, doubt)


def _side_of(bins: np.ndarray, centre: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """1 where `bins` lie between the centre and the next crest, and −1 where before the centre."""
    return np.where((bins - centre) % BINS < (shape.argmax(-1) - centre) % BINS, 1, -1)


def _follow_the_rows(
    profiles: Profiles,
    shape: np.ndarray,
    stretch: np.ndarray,
    centre: np.ndarray,
    doubt: np.ndarray,
    clues: Clues,
) -> None:
    """Where the contrast has reversed, the crop goes on in line with the rows around it."""
    on_line = flattest_near(shape, np.zeros_like(centre))
    warm, cool = (measured(profiles, shape, stretch, bins) for bins in (on_line, centre))
    # Or this is another block, planted half a row along.
    if warm.level < clues.hottest and not cool.has_more_gaps_than(warm):
        centre[stretch], doubt[stretch] = on_line[stretch], 0


def _follow_the_points(
    pattern: Pattern, shape: np.ndarray, centre: np.ndarray, doubt: np.ndarray, clues: Clues
) -> None:
    """In each block with points, the crop is the band that they lie on."""
    position, cells = pattern.position(), clues.cells_of_points(pattern.side)
    turns = np.array([position.read(Window(int(y), int(x), 1, 1))[0, 0] for x, y in clues.points])
    for number in set(pattern.block[cells]) - {0}:
        mean = np.exp(2j * np.pi * turns[pattern.block[cells] == number]).mean()
        if abs(mean) < 0.5:
            raise EvidenceError(
                "The --crop-points lie on different bands of the rows. Put each in the middle of "
                "a row, as the thermal mosaic shows it."
            )
        block, place = pattern.block == number, round(np.angle(mean) / (2 * np.pi) * BINS) % BINS
        centre[block] = flattest_near(shape, np.full_like(centre, place))[block]
        doubt[block] = 0
