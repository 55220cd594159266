"""Draws the crop's place in weedy rows, pixel by pixel."""

import numpy as np

from geolwp.compiled import compiled_in_place
from geolwp.engine.layers import Layer, Windowed
from geolwp.io.grid import Window
from geolwp.thermal.canopy.pattern.planting import Pattern
from geolwp.thermal.canopy.reference.greens.profiles import mean_around
from geolwp.thermal.canopy.reference.greens.rows import Row
from geolwp.thermal.canopy.reference.greens.stands import ALL, NONE, ROWS, Stands

_CORE, _CROWN_CORE = 0.55, 0.7  # of a row's width and of a crown's: half of either's area
_CLEAR_STEP = 2.0  # °C between crop and weeds, from which a weed in a row's gap can be told


def standing_of(pattern: Pattern, rows: dict[int, Row], stands: Stands, heat: Layer) -> Layer:
    """Each pixel's share that lies in the rows, and up to 1 more towards their middle."""
    table = np.ones((pattern.block.max() + 1, 3), np.float32)
    for block, row in rows.items():
        table[block] = row.middle, row.reach, row.every
    by_cell = np.dstack([table[pattern.block], stands.kind, stands.weed_step, stands.crop_warmth])
    by_cell = by_cell.astype(np.float32)
    period, half = pattern.period, max(2, round(0.6 * pattern.period))
    # Among grass, the lines across the rows need not be those of the trees.
    crossing = None if any(row.is_beside_grass for row in rows.values()) else pattern.crossing
    across, along = pattern.position(), crossing and crossing.position()
    along_a_turn = (pattern.plant_spacing or 0) / pattern.spacing * bool(crossing)
    core = _CROWN_CORE if crossing else _CORE

    def standing(window: Window) -> np.ndarray:
        cells = np.ix_(*(np.unique(np.arange(*span) // pattern.side) for span in window.ranges))
        if (stands.kind[cells] == ALL).all():
            return np.full(window.shape, 2, np.float32)
        has_weeds = (stands.weed_step[cells] > _CLEAR_STEP).any()
        seen = window.grown(half * has_weeds.item()).overlap(heat.grid.window) or window
        down, right = (np.arange(*span) // pattern.side for span in seen.ranges)
        turns, onward = (
            np.ascontiguousarray(each.read(seen)) for each in (across, along or across)
        )
        away, out = np.empty((2, *seen.shape), np.float32)
        _away(turns, onward, along_a_turn, by_cell, down, right, away)
        own = alley = away  # not looked at, where weeds are as warm as the crop
        if has_weeds:
            celsius = heat.read(seen)
            own = mean_around(celsius, away < 1, max(1, half // 8))
            alley = mean_around(celsius, away > 1.2, half)
        _stand(away, own, alley, period, core, by_cell, down, right, out)
        return out[window.slices(seen)]

    return Windowed(heat.grid, standing)


@compiled_in_place
def _away(
    across: np.ndarray,
    along: np.ndarray,
    along_a_turn: float,
    cells: np.ndarray,
    down: np.ndarray,
    right: np.ndarray,
    away: np.ndarray,
) -> None:
    """From the middle of the row, or of the nearest tree, where the plants' edge is at 1."""
    for i in range(len(down)):
        for j in range(len(right)):
            cell = cells[down[i], right[j]]
            middle, reach, every = cell[0], cell[1], cell[2]
            turns = (across[i, j] - middle) / every
            onward = (along[i, j] - np.rint(along[i, j])) * along_a_turn
            aside = (turns - np.rint(turns)) * every
            away[i, j] = (
                np.sqrt(aside * aside + (onward * onward if onward == onward else 0)) / reach
            )


@compiled_in_place
def _stand(
    away: np.ndarray,
    own: np.ndarray,
    alley: np.ndarray,
    period: float,
    core: float,
    cells: np.ndarray,
    down: np.ndarray,
    right: np.ndarray,
    standing: np.ndarray,
) -> None:
    for i in range(len(down)):
        for j in range(len(right)):
            cell = cells[down[i], right[j]]
            reach, kind, step, crop = cell[1] * period, cell[3], cell[4], cell[5]
            inside = (1 - away[i, j]) * reach + 0.5  # pixels from the edge
            if kind != ROWS or not inside > 0:
                standing[i, j] = 0 if kind in (ROWS, NONE) else 2
                continue
            is_core, is_weed = away[i, j] < core or away[i, j] * reach < 0.6, False
            if step > _CLEAR_STEP:
                # Where a row has a gap or has ended, its line is as warm as the weeds beside it.
                is_weed = abs(own[i, j] - alley[i, j]) < min(step / 3, 1.2)
                is_weed &= not abs(own[i, j] - crop) < step / 2
                # In rows that have pure pixels, a speck without any is a weed.
                is_core &= reach < 3 or own[i, j] == own[i, j]
            standing[i, j] = 0 if is_weed else min(inside, 1) + is_core
