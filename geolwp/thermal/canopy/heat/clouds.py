"""Stops at the edge of a cloud's shadow, under which thirsty leaves read as well watered.

A shadow cools the soil by a step, and the leaves by no more. Water can do that too, but valves,
plots and pivots end at straight lines or along the rows, and at the planting's border. So an edge
raises the doubt if it is crooked, or runs on over bare ground. A shadow with a straight edge and
no bare ground in view looks just like a watered block, and passes.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from geolwp.engine.layers import Layer, from_array
from geolwp.io.grid import Window
from geolwp.thermal.canopy.doubt import doubt
from geolwp.thermal.canopy.filters import opened, spread, square
from geolwp.thermal.canopy.heat.planted import Planted
from geolwp.thermal.canopy.heat.survey import Cells, survey
from geolwp.thermal.canopy.pattern.planting import Pattern

_SOIL_STEP, _LEAF_STEP = 2.2, 1.2  # °C; less than this in the leaves does little harm
_MOST_COOLING = 5.5  # °C; leaves that differ by more do so for want of water
_REACH = 4.0  # metres from an edge to the ground on either side of it
_SHORTEST = 20.0  # metres, of an edge
_STRAIGHT = 0.76  # of an edge, that lies on straight lines if irrigation drew it
_STEEP, _ROUGH = 0.8, 0.4  # of an isotherm, that must lie on the step
_OPEN = 0.4  # share of soil in view
_LEAST_SUNLIT = 0.2  # of the field
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(frozen=True)
class _Edge:
    line: np.ndarray  # the row and column of each of its cells
    cool_side: np.ndarray
    step: float  # °C, in the soil

    def distance(self, cells: Cells) -> np.ndarray:
        """Metres from each cell to the line."""
        off_line = np.ones(self.cool_side.shape, np.uint8)
        off_line[*self.line.T] = 0
        return cv2.distanceTransform(off_line, cv2.DIST_L2, 3) * cells.size


def require_sunshine(planted: Planted, temperature: Layer, pixel: float) -> None:
    pattern, contrast = planted.found.pattern, planted.soil - planted.leaves
    inner = planted.shows & (contrast > 0.7 * np.median(contrast[planted.shows]))
    # The planting's own cells are too coarse to show an edge's shape, but spare most fields a pass.
    if not (pattern and _edge(planted.soil, planted.leaves, inner, planted.side * pixel, _ROUGH)):
        return
    cells = survey(temperature, pixel)
    if edge := _shadows_edge(*_surfaces(cells, planted, pattern.spacing), cells, pattern):
        raise doubt(
            "Soil and leaves are both cooler beyond an edge that no valve would draw, as under a "
            "cloud's shadow, where dry crop reads as well watered. Leave the cool side out with "
            "--exclude, or give a --reference that was taken with the mosaic. If no cloud passed, "
            "say so with --clear-sky.",
            temperature,
            from_array(temperature.grid.coarsened(cells.side), edge.cool_side),
        )


def _shadows_edge(
    soil: np.ndarray, leaves: np.ndarray, known: np.ndarray, cells: Cells, pattern: Pattern
) -> _Edge | None:
    # Bare ground is so good a witness that the edge need not be plain within the planting.
    edge = _edge(soil, leaves, known, cells.size, _ROUGH)
    if edge is None or _runs_on(edge, known, cells):
        return edge
    edge = _edge(soil, leaves, known, cells.size, _STEEP)
    if edge is None or not _is_a_jump(edge, soil, known, cells):
        return None
    # Where the rows nearly close, the soil seems to step wherever they grow a little narrower.
    is_closing = np.median(((cells.mean - leaves) / (soil - leaves).clip(1))[known]) < _OPEN
    is_watered = (
        is_closing or _rings_a_patch(edge, known, cells) or _is_laid_out(edge.line, cells, pattern)
    )
    return edge if _runs_on(edge, known, cells) or not is_watered else None


def _surfaces(
    cells: Cells, planted: Planted, spacing: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The soil's and the leaves' temperature in each cell, and where both show."""
    reach = cells.within(0.4 * spacing)
    soil = -opened(-cells.mean - cells.spread, cells.has_data, reach)
    leaves = opened(cells.coolest, cells.has_data, reach + 1)
    rows, cols = (np.arange(n) * cells.side // planted.side for n in soil.shape)
    known = cells.has_data & planted.shows[np.ix_(rows, cols)]
    known &= soil - leaves > 0.3 * np.median((soil - leaves)[known])
    known = cv2.morphologyEx(known.view(np.uint8), cv2.MORPH_CLOSE, square(reach + 1))
    return soil, leaves, cv2.erode(known, square(2)) > 0  # the headland warms the outermost soil


def _edge(
    soil: np.ndarray, leaves: np.ndarray, known: np.ndarray, size: float, steep: float
) -> _Edge | None:
    """The sharpest of the isotherms along which soil and leaves step as at a shadow's edge.

    The cells are `size` metres wide. The step must show along a share `steep` of the line.
    """
    if not known.any():
        return None
    soil, leaves = (cv2.GaussianBlur(spread(v, known), (0, 0), 1.2 / size) for v in (soil, leaves))
    both, reach = soil + leaves / 2, max(_REACH / size, 1)
    slopes = (
        np.dstack([cv2.Sobel(cv2.blur(both, (3, 3)), -1, *way) for way in ((0, 1), (1, 0))]) / 8
    )
    best, sharpest = None, 0.0
    lowest, highest = np.percentile(both[known], [3, 97])
    for level in np.arange(lowest, highest, 0.5):
        cool = (both < level).view(np.uint8)
        on_line = known & (cool > cv2.erode(cool, _CROSS))
        for contour in cv2.findContours(cool, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            line = contour[:, 0, ::-1]
            if len(line) * size < _SHORTEST or len(line := line[on_line[*line.T]]) < 3:
                continue
            length = np.hypot(*np.ptp(line, axis=0) + 1) * size
            slope = np.hypot(*slopes[*line.T].T) + 1e-6
            sharpness = slope.mean() * length**0.5
            if length < _SHORTEST or sharpness <= sharpest or 3 * reach * slope.mean() < _SOIL_STEP:
                continue
            uphill = reach * slopes[*line.T] / slope[:, None]
            steps, cooling = (_across(each, line, uphill) for each in (soil, leaves))
            step, wider = np.median(steps), np.median(_across(soil, line, 2 * uphill))
            # A slope goes on rising further out, and a track falls again.
            if (
                np.mean(steps > max(0.6 * step, _SOIL_STEP)) > steep
                and 0.65 * step < wider < 1.55 * step
                and _LEAF_STEP < np.median(cooling) < min(1.25 * step, _MOST_COOLING)
                and np.mean(cooling > 0.3 * _LEAF_STEP) > steep
            ):
                best, sharpest = _Edge(line, cool > 0, float(step)), sharpness
    return best


def _across(values: np.ndarray, line: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """For each point of a line, the rise from one step behind it to one step ahead."""
    last = np.array(values.shape) - 1
    ahead, behind = (np.rint(line + each).astype(int).clip(0, last) for each in (steps, -steps))
    return values[*ahead.T] - values[*behind.T]


def _is_a_jump(edge: _Edge, soil: np.ndarray, known: np.ndarray, cells: Cells) -> bool:
    """Whether the step stands out from the slope and mottle around it, which make steps too."""
    distance = edge.distance(cells)
    near = known & (distance < 6 * _REACH) & (distance > _REACH / 2)
    terms = np.c_[~edge.cool_side[near], np.argwhere(near), np.ones(near.sum())]
    fitted = np.linalg.lstsq(terms, soil[near])[0]
    mottle = 1.48 * np.median(np.abs(soil[near] - terms @ fitted))
    return bool(fitted[0] > max(0.75 * edge.step, 3.4 * mottle))


def _runs_on(edge: _Edge, known: np.ndarray, cells: Cells) -> bool:
    """Whether the step goes on over bare ground beyond the planting, where no valve waters."""
    planting = cv2.dilate(known.view(np.uint8), square(2 + cells.within(1.5))) > 0
    is_bare = cells.has_data & (edge.distance(cells) < 3.5 * _REACH) & ~planting
    cool, warm = (
        cells.mean[is_bare & (cv2.erode(side.view(np.uint8), square(cells.within(_REACH / 2))) > 0)]
        for side in (edge.cool_side, ~edge.cool_side)
    )
    if min(len(cool), len(warm)) * cells.size**2 < 15:
        return False
    # A road on the warm side must not pass for a step, so most of that side has to be warmer.
    return bool(np.percentile(warm, 35) - np.percentile(cool, 65) > 0.45 * edge.step)


def _rings_a_patch(edge: _Edge, known: np.ndarray, cells: Cells) -> bool:
    """A warm side that is small or enclosed is likelier a dry patch than a gap in a cloud."""
    neck = cells.within(_REACH / 2)  # by which a patch may leak into other warm ground
    labels = cv2.connectedComponents(cv2.erode((~edge.cool_side).view(np.uint8), square(neck)))[1]
    beside = cv2.dilate(labels.astype(np.float32), square(2 * neck))[*edge.line.T].astype(int)
    core = labels == 1 + np.bincount(beside, minlength=2)[1:].argmax()
    warm = cv2.dilate(core.view(np.uint8), square(neck))
    return bool(warm[1:-1, 1:-1].sum() == warm.sum() or warm[known].mean() < _LEAST_SUNLIT)


def _is_laid_out(line: np.ndarray, cells: Cells, pattern: Pattern) -> bool:
    """Whether an edge keeps to straight lines, or to curved rows.

    Each line that is fitted takes with it the part of the edge that strays from it, so that a curve
    cannot pass as many short lines.
    """
    line = line[:: 1 + len(line) // 400]
    position, angles = pattern.position(), np.radians(np.arange(180))
    middles = (line * cells.side).tolist()
    turns = np.array([position.read(Window(row, col, 1, 1))[0, 0] for row, col in middles])
    offsets = cells.size * line @ np.array([np.cos(angles), np.sin(angles)])
    offsets = np.c_[offsets, np.nan_to_num(turns) * pattern.spacing].T
    astray, straight = max(pattern.spacing / (2.4 if pattern.crossing else 3), 1.07 * cells.size), 0
    while offsets.size:
        counts = np.array(
            [
                each.searchsorted(each + 2 * astray) - np.arange(len(each))
                for each in np.sort(offsets)
            ]
        )
        way, first = np.unravel_index(counts.argmax(), counts.shape)
        middle = np.sort(offsets[way])[first] + astray
        offsets = offsets[:, np.abs(offsets[way] - middle) > 6 * astray]
        straight += counts.max()
    return bool(straight >= _STRAIGHT * len(line))
