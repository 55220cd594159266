"""Splits the green of a reference mosaic into the crop and the rest."""

from dataclasses import dataclass, replace

import numpy as np

from geolwp.engine.layers import Derived, Layer
from geolwp.engine.statistics import sample_windows
from geolwp.errors import EvidenceError
from geolwp.feedback import note
from geolwp.thermal.canopy.doubt import doubt
from geolwp.thermal.canopy.pattern.finding import find_pattern
from geolwp.thermal.canopy.pattern.planting import Pattern
from geolwp.thermal.canopy.reference.greens.profiles import (
    Profiles,
    green_temperature,
    measure_profiles,
)
from geolwp.thermal.canopy.reference.greens.rows import WIDE_ROWS, Row, find_row
from geolwp.thermal.canopy.reference.greens.standing import standing_of
from geolwp.thermal.canopy.reference.greens.stands import (
    NONE,
    ROWS,
    UNKNOWN,
    find_stands,
)
from geolwp.thermal.canopy.reference.greens.strips import find_strips
from geolwp.thermal.canopy.reference.points import Points, values_at
from geolwp.thermal.mosaic import Mosaic

MOST_UNKNOWN = 0.25  # of the green, that may be left unjudged
_MOSTLY_GREEN, _BARE_ALLEYS = 0.7, 0.35  # shares: of the ground, and from alley to row
# °C: the most that one crop's leaves vary, and less where shadows show that rows stand in it.
_UNEVEN, _UNEVEN_AMONG_TREES = 2.7, 1.7
_BARE = 0.15  # share of green in the middle of an alley
_FAINTEST = 1.5  # °C between bands of a closed green, below which it is one crop


@dataclass(frozen=True)
class Sorted:
    pattern: Pattern | None
    unknown: Layer | None = None  # 1 where the crop cannot be told from other green
    crop: Layer | None = None  # the share of each pixel where green is crop; None if all is
    core: Layer | None = None  # 0 on the rims of weedy rows, where a weed could pass for crop


def sort_green(mosaic: Mosaic, leaf: Layer, pixel: float, points: Points) -> Sorted:
    """`leaf` is the green share of the mosaic's pixels, and `points` are on the crop."""
    green_heat = green_temperature(leaf, mosaic.temperature, pixel)
    pattern, spread = _find_rows(leaf, green_heat, mosaic.temperature)
    if strips := find_strips(leaf, green_heat, mosaic.temperature, pixel, pattern):
        pattern, profiles = strips
    elif pattern:
        pattern, profiles = _with_profiles(pattern, leaf, green_heat)
    else:
        _require_one_green(mosaic, spread, _UNEVEN)
        return Sorted(None)
    marked = np.zeros(pattern.block.shape, bool)
    marked[_cells_of(pattern, points.on_reference)] = True
    rows = _rows_by(points.on_reference, pattern, profiles, leaf)
    if any(row.is_beside_grass for row in rows.values()):
        _require_one_reading(mosaic, rows, _rows_by(points.on_thermal, pattern, profiles, leaf))
        # Where one block's alleys are grassed, the greenest band of another may be its grass.
        rows = {
            block: row
            for block, row in rows.items()
            if row.is_beside_grass
            or np.median(profiles.greenness(row.places(0.4, 0.5))[pattern.block == block]) < _BARE
        }
    if not all(row.is_beside_grass for row in rows.values()):
        is_wide = pattern.spacing > WIDE_ROWS
        _require_one_green(mosaic, spread, _UNEVEN_AMONG_TREES if is_wide else _UNEVEN)

    def has_rows(cells: np.ndarray) -> bool:
        there = pattern.layer_of(np.where(cells, np.float32(-1), np.float32(np.nan)))
        return find_pattern(Derived(np.multiply, leaf, there)) is not None

    stands = find_stands(pattern, profiles, rows, marked, has_rows)
    green, is_unknown = profiles.green.sum(-1), stands.kind == UNKNOWN
    unknown = pattern.layer_of(is_unknown) if is_unknown.any() else None
    if green[is_unknown].sum() > MOST_UNKNOWN * green.sum():
        in_rows = not rows or (is_unknown & pattern.seen).sum() > 0.3 * is_unknown.sum()
        raise doubt(_two_greens(mosaic, pattern, in_rows), mosaic.temperature, unknown)
    if green[np.isin(stands.kind, (ROWS, NONE))].sum() <= 1e-3 * green.sum():
        return Sorted(pattern, unknown)
    note("Green between the rows and beside the field is taken for weeds or grass, and left out.")
    standing = standing_of(pattern, rows, stands, green_heat)
    crop, core = Derived(lambda s: np.minimum(s, 1), standing), Derived(lambda s: s > 1, standing)
    return Sorted(pattern, unknown, crop, core)


def _find_rows(leaf: Layer, green_heat: Layer, heat: Layer) -> tuple[Pattern | None, float]:
    """And where green hides the ground and its rows, that green's standard deviation in °C."""
    pattern = find_pattern(Derived(np.negative, leaf))
    if pattern and np.median(pattern.contrast[pattern.seen]) > _BARE_ALLEYS:
        return pattern, 0
    covers = {each: np.nanmean(leaf.read(each)) for each in sample_windows(leaf, 128, 16)}
    windows = [each for each, cover in covers.items() if cover > _MOSTLY_GREEN]
    # Without any rows to go by, bare ground around the field must not pass for its alleys.
    is_green = np.mean([*covers.values()] or 0) > _MOSTLY_GREEN
    if not (is_green or (pattern is None and 3 * len(windows) > len(covers))):
        return pattern, 0
    # Where grass fills the alleys, the rows show only in the green's temperature. Shadows can
    # leave too little pure green for that.
    by_heat = find_pattern(green_heat) or find_pattern(heat)
    if by_heat and np.median(by_heat.contrast[by_heat.seen]) > _FAINTEST:
        return by_heat, 0
    heats = (each[np.isfinite(each)] for each in map(green_heat.read, windows))
    return pattern, float(np.median([each.std() if each.size else 0 for each in heats]))


def _with_profiles(pattern: Pattern, leaf: Layer, green_heat: Layer) -> tuple[Pattern, Profiles]:
    if crossing := pattern.crossing:
        # A lattice's strongest wave may run along the grass strips, and so not show them.
        crossed = measure_profiles(crossing, leaf, green_heat)
        if find_row(crossing, crossed, crossing.seen, np.empty(0)) is None:
            return replace(crossing, crossing=replace(pattern, crossing=None)), crossed
    return pattern, measure_profiles(pattern, leaf, green_heat)


def _require_one_green(mosaic: Mosaic, spread: float, most: float) -> None:
    if spread > most:
        raise doubt(
            f"The reference is green nearly all over, but in {mosaic.name} that green varies by "
            f"±{spread:.0f} °C within a few metres, as trees in grass do. Give heights with "
            "--surface, or the plants' outlines with --canopy.",
            mosaic.temperature,
        )


def _cells_of(pattern: Pattern, points: np.ndarray) -> tuple[np.ndarray, ...]:
    return tuple((points[:, ::-1] // pattern.side).astype(int).T)


def _rows_by(
    points: np.ndarray, pattern: Pattern, profiles: Profiles, leaf: Layer
) -> dict[int, Row]:
    """Of the blocks whose crop is known. Points that are mostly on bare ground tell nothing."""
    positions, blocks = (
        values_at(pattern.position(), points),
        pattern.block[_cells_of(pattern, points)],
    )
    is_green, rows = values_at(leaf, points) > 0.5, {}
    for block in np.unique(pattern.block[pattern.seen]).tolist():
        here = blocks == block
        here &= 2 * is_green[here].sum() >= here.sum()
        if row := find_row(
            pattern, profiles, pattern.seen & (pattern.block == block), positions[here]
        ):
            rows[block] = row
    return rows


def _require_one_reading(mosaic: Mosaic, rows: dict[int, Row], others: dict[int, Row]) -> None:
    if not all(row.holds(others[block].middle) for block, row in rows.items() if block in others):
        raise EvidenceError(
            f"{mosaic.name} lies off its reference, so that the crop points mark one green on the "
            "reference and the other on the thermal mosaic. Use align first, check that the points "
            "lie on the crop in the aligned mosaic, and give that. Or give heights with --surface."
        )


def _two_greens(mosaic: Mosaic, pattern: Pattern, in_rows: bool) -> str:
    if in_rows:
        return (
            f"The reference shows two kinds of green in bands {pattern.spacing:.1f} m apart, as "
            f"where the alleys are grassed, and {mosaic.name} does not show which is the crop. "
            "Give heights with --surface, or put a few points on the middle of the rows with "
            "--crop-points, where the reference shows them."
        )
    return (
        f"Beside the rows of {mosaic.name} lies a wide green without rows, at another "
        "temperature. It may be crop or pasture. Give the field's outline with --boundary, or "
        "put a point on it with --crop-points if it is crop."
    )
