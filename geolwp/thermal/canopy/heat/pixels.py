"""Classifies each pixel, by limits that were settled for the square cell it lies in.

A pixel is pure by its place in the row and its distance from the ground. Its own temperature
rules it out only far beyond the leaves' spread, so warm leaves are kept as often as cool ones.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from geolwp.compiled import compiled, compiled_part
from geolwp.engine.layers import Layer, Windowed
from geolwp.io.grid import Window
from geolwp.thermal.canopy.filters import GAP, LEVELS_A_DEGREE, smoothed, square, to_levels
from geolwp.thermal.canopy.finding import MIXED, PURE, SOIL, UNJUDGED
from geolwp.thermal.canopy.pattern.planting import Pattern

# What a cell holds. On the rim of a planting, a plant must show as a trough between two alleys.
BARE, CROP, RIM, DOUBTFUL = range(4)
PLACES = 32  # from row to row, each one bit of a gate
_MOST_STRESS = 10 * LEVELS_A_DEGREE  # by which one row can be warmer than those beside it
_LEAF = 0.03  # metres; finer pixels are smoothed over this


@dataclass(frozen=True)
class Limits:
    """Arrays have a value for each cell of `side` pixels, in °C unless they say otherwise."""

    side: int
    blur: float  # pixels
    rim: int  # pixels that are dropped along the ground
    ground: np.ndarray  # BARE, CROP, RIM or DOUBTFUL
    coldest: np.ndarray  # anything cooler is no crop
    warmest_pure: np.ndarray
    outline: np.ndarray  # at the plants' edge
    warmest: np.ndarray  # anything warmer is ground
    leeway: np.ndarray  # a warmer plant is still pure within this much of its own coolest pixel
    shade: tuple[int, int] = (0, 0)  # rows and columns by which shade lengthens a plant


@dataclass(frozen=True)
class Gates:
    """Where across its rows each cell has crop."""

    pattern: Pattern
    pure: np.ndarray  # a bit for each of PLACES
    plants: np.ndarray
    depth: np.ndarray  # °C; a row that lies this far below both alleys is crop, however warm
    rim_depth: np.ndarray  # and on the planting's rim, one that lies less far is not


def smoothing_for(pixel: float) -> int:
    return min(int(_LEAF / pixel), 5)


def classify(temperature: Layer, pixel: float, limits: Limits, gates: Gates | None = None) -> Layer:
    """SOIL, MIXED, PURE or UNJUDGED for each pixel."""
    smoothing, mixing = smoothing_for(pixel), int(np.clip(2 * limits.blur + 1.5, 2, 12))
    celsius = (limits.coldest, limits.warmest_pure, limits.outline, limits.warmest)
    spans = (limits.leeway, *((gates.depth, gates.rim_depth) if gates else ()))
    planes = [to_levels(each.astype(np.float32)) for each in celsius]
    cells = np.dstack([*planes, *(LEVELS_A_DEGREE * each for each in spans)]).astype(np.int32)
    ground, position = limits.ground.astype(np.uint8), gates and gates.pattern.position()
    rows = np.zeros((0, 0, 8), np.int64) if gates is None else _rows_of(gates)
    reach = int(np.abs(rows[..., 2:]).max(initial=0))
    disc, room = clearance(limits.rim), clearance(limits.rim, limits.shade)
    shaded = any(limits.shade) * (len(room) - limits.rim)
    halo = 2 * smoothing + 1 + max(reach + limits.rim + shaded, mixing)

    def block(window: Window) -> np.ndarray:
        seen = window.grown(halo)
        levels = smoothed(to_levels(temperature.read(seen)), smoothing)
        # Each row's cell, and the column at which each cell starts.
        down = np.clip(np.arange(*seen.ranges[0]) // limits.side, 0, len(ground) - 1)
        across = np.clip(np.arange(ground.shape[1] + 1) * limits.side - seen.col, 0, seen.width)
        turns = np.ascontiguousarray(position.read(window)) if position else np.empty((0, 0), "f4")
        outside = _outside(levels, down, across, cells, rows)
        near = cv2.dilate(outside, disc) if limits.rim else outside
        if shaded:  # a replant that is shorter than a grown tree's shade must not go with it
            is_clear = 1 - cv2.dilate(outside, room)
            behind = cv2.dilate(is_clear, np.ascontiguousarray(room[::-1, ::-1]))
            near = np.maximum(near, behind - is_clear)
        coolest = cv2.erode(levels - np.uint16(1), square(mixing))  # gaps wrap round to the top
        return _judge(
            levels, outside, near, coolest, turns, down, across, cells, ground, rows, halo
        )

    return Windowed(temperature.grid, block)


def clearance(rim: int, shade: tuple[int, int] = (0, 0)) -> np.ndarray:
    """The pixels around a pure one that must not be ground: a disc, drawn out towards the shade."""
    reach, (rows, cols) = rim + max(map(abs, shade)), shade
    y, x = np.ogrid[-reach : reach + 1, -reach : reach + 1]
    along = ((y * rows + x * cols) / max(rows**2 + cols**2, 1)).clip(0, 1)
    return (np.hypot(x - along * cols, y - along * rows) < rim + 0.3).astype(np.uint8)


def _rows_of(gates: Gates) -> np.ndarray:
    """Each cell's two gates, and three steps in pixels from a row to its alley."""
    wave = gates.pattern.wave
    least = (0.5 / gates.pattern.period) ** 2
    step = wave / (2 * np.maximum((wave**2).sum(-1, keepdims=True), least))
    # A pixel may be off its row's middle, so the alley is looked for nearer and further too.
    steps = np.rint(np.dstack([step * 2 / 3, step, step * 4 / 3]))
    return np.dstack([gates.pure, gates.plants, steps]).astype(np.int64)


@compiled
def _outside(
    levels: np.ndarray,
    down: np.ndarray,
    across: np.ndarray,
    cells: np.ndarray,
    rows: np.ndarray,
) -> np.ndarray:
    """1 for the pixels that are plainly no crop."""
    outside = np.zeros(levels.shape, np.uint8)
    bottom, right = levels.shape[0] - 1, levels.shape[1] - 1
    for i, a in enumerate(down):
        for b in range(len(across) - 1):
            coldest, warmest, depth = cells[a, b, 0], cells[a, b, 3], cells[a, b, -2]
            if across[b] == across[b + 1]:
                continue
            x = y = far_x = far_y = 0
            if len(rows):
                x, y, far_x, far_y = rows[a, b, 4], rows[a, b, 5], rows[a, b, 6], rows[a, b, 7]
            looks = (y, x), (-y, -x), (far_y, far_x), (-far_y, -far_x)
            for j in range(across[b], across[b + 1]):
                level = np.int32(levels[i, j])
                outside[i, j] = (level > warmest) | ((level != GAP) & (level < coldest))
                # Most of the ground is ruled out by a quick look to either side.
                if warmest < level < cells[a, b, 1] + _MOST_STRESS and len(rows):
                    flank = 0
                    for y, x in looks:
                        flank = max(
                            flank, levels[min(max(i + y, 0), bottom), min(max(j + x, 0), right)]
                        )
                    if flank >= level + depth:
                        outside[i, j] = not _is_trough(levels, i, j, rows, a, b, depth, 2)
    return outside


@compiled_part
def _is_trough(
    levels: np.ndarray, i: int, j: int, rows: np.ndarray, a: int, b: int, depth: int, fewest: int
) -> bool:
    """Whether a pixel lies this far below its alleys, of which `fewest` must have data."""
    count = 0
    for side in (-1, 1):
        alley = 0
        for n in range(2, 8, 2):
            k, m = i + side * rows[a, b, n + 1], j + side * rows[a, b, n]
            if 0 <= k < levels.shape[0] and 0 <= m < levels.shape[1]:
                alley = max(alley, levels[k, m])
        if GAP < alley < levels[i, j] + depth:
            return False
        count += alley != GAP
    return count >= fewest


@compiled
def _judge(
    levels: np.ndarray,
    outside: np.ndarray,
    near: np.ndarray,
    coolest: np.ndarray,
    turns: np.ndarray,
    down: np.ndarray,
    across: np.ndarray,
    cells: np.ndarray,
    ground: np.ndarray,
    rows: np.ndarray,
    halo: int,
) -> np.ndarray:
    height, width = levels.shape
    classes = np.empty((height - 2 * halo, width - 2 * halo), np.float32)
    for i in range(halo, height - halo):
        a, out = down[i], classes[i - halo]
        for b in range(len(across) - 1):
            if across[b] == across[b + 1]:
                continue
            kind, rim_depth = ground[a, b], cells[a, b, -1]
            warmest_pure, outline, leeway = cells[a, b, 1], cells[a, b, 2], cells[a, b, 4]
            pure_gate = rows[a, b, 0] if len(rows) else -1
            plant_gate = rows[a, b, 1] if len(rows) else -1
            for j in range(max(across[b], halo), min(across[b + 1], width - halo)):
                level, bit = np.int32(levels[i, j]), -1
                turn = turns[i - halo, j - halo] if len(rows) else np.nan
                if turn == turn:
                    bit = 1 << (int(np.floor(turn * PLACES + 0.5)) & (PLACES - 1))
                is_even = (level <= warmest_pure) | (level - coolest[i, j] <= leeway)
                is_pure = (near[i, j] == 0) & is_even & (pure_gate & bit != 0)
                is_plant = (outside[i, j] == 0) & (level <= outline) & (plant_gate & bit != 0)
                found = PURE if is_pure else MIXED if is_plant else SOIL
                if kind == RIM and found != SOIL:
                    found = found if _is_trough(levels, i, j, rows, a, b, rim_depth, 1) else SOIL
                found = UNJUDGED if kind == DOUBTFUL else SOIL if kind == BARE else found
                out[j - halo] = np.nan if level == GAP else found
    return classes
