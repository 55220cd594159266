"""Gives each planting place its share of the ground, its row and its number."""

from dataclasses import dataclass
from itertools import groupby, pairwise

import geopandas as gpd
import numpy as np
import shapely
from scipy.ndimage import uniform_filter1d

from geolwp.engine.layers import Layer
from geolwp.thermal.canopy.pattern.planting import Pattern
from geolwp.thermal.canopy.plants.lines import Line, follow_rows
from geolwp.thermal.canopy.plants.spacing import between_crowns, even_lengths, plant_period

LENGTH = 5.0  # metres of a hedge, unless the user says
_ALIVE = 0.15  # of a typical plant's cover
_LONGEST_GAP = 25.0  # metres; a longer one is a road or a yard, not lost plants
_LOST_AT_AN_END = 2  # plants


@dataclass(frozen=True)
class Layout:
    places: gpd.GeoDataFrame  # with block, row, plant and missing
    row_spacing: float  # metres
    spacing: float  # along the row
    follows_crowns: bool


@dataclass(frozen=True, slots=True)
class _Place:
    line: Line
    start: float  # steps along the line
    stop: float
    cover: float  # in its middle, clear of the neighbours' branches; NaN for no data
    is_in_row: bool  # between the first and the last plants of its line

    @property
    def centre(self) -> complex:
        return complex(self.line.points[round((self.start + self.stop) / 2)])


def lay_out(pattern: Pattern, crop: Layer, spacing: float | None) -> Layout | None:
    """None if the pattern's rows hold no plants."""
    step = min(pattern.spacing / 16, 0.15, (spacing or LENGTH) / 4)
    step = max(step, min(pattern.pixel_size) / 2)
    lines = follow_rows(pattern, crop, step)
    if not lines:
        return None
    stand_out = np.concatenate([np.fmax(line.cover - line.alleys, 0) for line in lines])
    if not stand_out.any():
        return None
    least = 0.3 * float(np.median(stand_out[stand_out > 0]))
    planted = [
        (line, ends) for line in lines if (ends := _ends(line, least, step, pattern.spacing))
    ]
    if not planted:
        return None
    period = plant_period([line.cover[a:b] for line, (a, b) in planted], step, spacing)
    length = period or (spacing or LENGTH) / step
    places = [each for line, ends in planted for each in _cut(line, ends, length, bool(period))]
    covers = np.array([each.cover for each in places if each.is_in_row])
    alive = _ALIVE * float(np.percentile(covers[np.isfinite(covers)], 70))
    places = _within_blocks(places, alive, pattern.spacing, length * step)
    return Layout(
        _numbered(places, alive, pattern, step), pattern.spacing, length * step, bool(period)
    )


def _ends(line: Line, least: float, step: float, spacing: float) -> tuple[int, int] | None:
    """Where the crop first and last stands on the line rather than all around it."""
    contrast = np.nan_to_num(line.cover - line.alleys)
    # Rows of another block that cross the line are on it as often as beside it.
    is_row = uniform_filter1d(contrast, 2 * round(1.5 * spacing / step) + 1) > 0.6 * least
    beside = uniform_filter1d(np.nan_to_num(line.alleys), 2 * round(0.6 * spacing / step) + 1)
    is_row &= beside < np.median(beside[is_row] if is_row.any() else 0) + 0.6 * least
    found = np.flatnonzero(is_row & (contrast > least))
    return (int(found[0]), int(found[-1]) + 1) if found.size > 2 else None


def _cut(line: Line, ends: tuple[int, int], length: float, follows_crowns: bool) -> list[_Place]:
    first, last = ends[0], min(ends[1], len(line.points) - 1)
    cuts = (
        between_crowns(line.cover, length) if follows_crowns else even_lengths(first, last, length)
    )
    places, beyond = [], _LOST_AT_AN_END * length
    for start, stop in pairwise(cuts.tolist()):
        if stop > first - beyond and start < last + beyond:
            rim = 0.2 * (stop - start)
            middle = line.cover[round(start + rim) : round(stop - rim) + 1]
            known = middle[np.isfinite(middle)]
            cover = known.sum() / len(known) if len(known) else np.nan
            is_in_row = stop - rim > first and start + rim < last
            places.append(_Place(line, start, stop, float(cover), is_in_row))
    return places


def _within_blocks(
    places: list[_Place], alive: float, spacing: float, length: float
) -> list[_Place]:
    """Without the places beyond each block's outline, and those that a larger block holds."""
    kept: list[_Place] = []
    for _, group in groupby(places, lambda each: each.line.block):
        block = list(group)
        centres = _points(block)
        is_plant = np.array([each.is_in_row and each.cover > alive for each in block])
        outline = shapely.multipoints(centres[is_plant]).convex_hull.buffer(0.1 * length)
        is_inside = shapely.contains(outline, centres)
        if kept:
            taken = shapely.STRtree(_points(kept)).query(
                centres, "dwithin", min(spacing, length) / 2
            )
            is_inside[taken[0]] = False
        kept += [each for each, inside in zip(block, is_inside, strict=True) if inside]
    return kept


def _points(places: list[_Place]) -> np.ndarray:
    centres = np.array([each.centre for each in places])
    return shapely.points(centres.real, centres.imag)


def _numbered(
    places: list[_Place], alive: float, pattern: Pattern, step: float
) -> gpd.GeoDataFrame:
    records, drawn, row = [], [], 0
    for (block, _), group in groupby(places, lambda each: (each.line.block, each.line.row)):
        in_row = list(group)
        if sum(each.cover > alive for each in in_row) == 0:
            continue
        row, plant = row + 1, 0
        for is_lost, run in groupby(in_row, lambda each: not each.cover > alive):
            stretch = list(run)
            is_road = is_lost and sum(p.stop - p.start for p in stretch) * step > _LONGEST_GAP
            for place in stretch:
                plant += 1
                if not is_road and np.isfinite(place.cover):
                    records.append((f"R{row}-P{plant}", block, row, plant, is_lost))
                    drawn.append(place)
    by_line = (list(group) for _, group in groupby(drawn, lambda each: id(each.line)))
    outlines = [_outlines(group[0].line, group, pattern.spacing, step) for group in by_line]
    corners, counts = map(np.concatenate, zip(*outlines, strict=True))
    width, height = pattern.pixel_size
    xy = np.column_stack(pattern.grid.to_world(corners.real / width, corners.imag / height))
    owners = np.repeat(np.arange(len(counts)), counts)
    return gpd.GeoDataFrame(
        records,
        columns=["name", "block", "row", "plant", "missing"],
        geometry=shapely.polygons(shapely.linearrings(xy, indices=owners)),
        crs=pattern.grid.plane,
    )


def _outlines(
    line: Line, places: list[_Place], spacing: float, step: float
) -> tuple[np.ndarray, np.ndarray]:
    """The corners of the ground up to the middle of each alley, and how many each place has.

    They run up one side and back down the other, with one every few metres of a long place.
    """
    starts, stops = np.array([(each.start, each.stop) for each in places]).T
    counts = 2 * (2 + ((stops - starts) * step / (3 * spacing)).astype(int))
    owners = np.repeat(np.arange(len(places)), counts)
    onward = np.arange(counts.sum()) - (np.cumsum(counts) - counts)[owners]
    backward = counts[owners] - 1 - onward
    shares = np.minimum(onward, backward) / (counts[owners] // 2 - 1)
    steps, known = starts[owners] + (stops - starts)[owners] * shares, np.arange(len(line.points))
    middle, side = (np.interp(steps, known, at) for at in (line.points, line.sides(0, len(known))))
    return middle + np.sign(backward - onward) * side * spacing / 2, counts
