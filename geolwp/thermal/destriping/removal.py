"""Takes the camera's stripes out of a mosaic, and says what was found."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from geolwp.engine.layers import Layer, Windowed
from geolwp.feedback import note, warn
from geolwp.io.grid import Grid, Window
from geolwp.thermal.destriping.bands import Bands
from geolwp.thermal.destriping.ground import LARGEST_STEP, Ground
from geolwp.thermal.destriping.options import Answer
from geolwp.thermal.destriping.overview import overview_of
from geolwp.thermal.destriping.search import find_bands
from geolwp.thermal.destriping.sketch import Sketch
from geolwp.thermal.destriping.witnesses import Cause, Verdict
from geolwp.thermal.mosaic import Mosaic, round_celsius
from geolwp.thermal.treatment import NONE_REMOVED, STRIPES_LEFT, StripesLeft

_SMALLEST_SIDE = 12  # metres, and cells: too little for two bands
_PLACES_A_PIXEL, _MOST_PLACES = 8, 200_000  # in the table of offsets
_FATES = {"camera": "were removed", "field": "were kept", "doubtful": "may be the camera's"}


@dataclass(frozen=True)
class FoundBands:
    direction: float  # that they run in: degrees clockwise from north, 0 to 180
    size: float  # °C SD
    cause: Cause
    reason: str

    def __str__(self) -> str:
        return (
            f"Bands of {self.size:.1f} °C SD that run at {self.direction:.0f}° from north "
            f"{_FATES[self.cause]}: {self.reason}."
        )


@dataclass(kw_only=True)
class StripeFacts:
    bands: list[FoundBands] = field(default_factory=list)
    removed: float = 0.0  # °C SD
    stripes_left: StripesLeft | None = None
    trend: float = 0.0  # °C from end to end of the crop, which smooth drift could account for


class Destriped(NamedTuple):
    mosaic: Mosaic
    facts: StripeFacts
    sketch: Sketch | None = None  # of the bands that are, or may be, the camera's


def remove_stripes(mosaic: Mosaic, answer: Answer = "auto") -> Destriped:
    """A mosaic with nothing to remove keeps its very pixels."""
    grid, earlier = mosaic.grid, mosaic.treatment
    sides = (*grid.window.shape, *np.multiply(grid.pixel_size, (grid.width, grid.height)))
    if grid.is_frame or min(sides) < _SMALLEST_SIDE:
        return Destriped(mosaic, StripeFacts())
    overview = overview_of(mosaic.temperature)
    if np.isfinite(overview.mean).sum() < _SMALLEST_SIDE**2:
        return Destriped(mosaic, StripeFacts())
    ground = Ground(overview)
    verdicts = [_answered(each, answer) for each in find_bands(ground)]
    removed = [each for each in verdicts if each.cause == "camera"]
    offsets, cells = _Offsets(grid, removed), overview.grid.window
    correction = offsets.at(cells, overview.factor)
    level = float(correction[ground.has_data].mean())  # the mosaic keeps its mean
    # Bands that an earlier step took out in part are no longer the field's as they were.
    is_cleared = answer == "field" and earlier.destriped in (None, NONE_REMOVED)
    facts = StripeFacts(
        bands=[FoundBands(_direction(grid, v.bands), v.size, v.cause, v.reason) for v in verdicts],
        removed=float(correction[ground.has_data].std()),
        stripes_left=_left(verdicts, None if is_cleared else earlier.stripes),
        trend=_trend(ground, ground.level - correction),
    )
    for each in facts.bands:
        note(str(each))
    if facts.stripes_left:
        warn(STRIPES_LEFT[facts.stripes_left])
    said = f"stripes of {facts.removed:.2f} °C SD removed" if removed else earlier.destriped
    done = mosaic.after(
        _less(mosaic.temperature, offsets, level) if removed else mosaic.temperature,
        destriped=said or NONE_REMOVED,
        stripes=facts.stripes_left,
    )
    shown = [each for each in verdicts if each.cause != "field"]
    if not shown:
        return Destriped(done, facts)
    smooth = np.where(ground.has_data, ground.level, np.nan)
    bands = ground.smoothed(_Offsets(grid, shown).at(cells, overview.factor))
    return Destriped(done, facts, Sketch(overview.grid, smooth, bands))


def _answered(verdict: Verdict, answer: Answer) -> Verdict:
    if answer == "auto" or verdict.cause != "doubtful":
        return verdict
    return replace(verdict, cause=answer, reason="--stripes says whose they are")


def _left(verdicts: list[Verdict], earlier: StripesLeft | None) -> StripesLeft | None:
    """Uneven stripes are harder to see once their average is gone, but they are still there."""
    if earlier == "uneven" or any(each.is_uneven and each.cause != "field" for each in verdicts):
        return "uneven"
    return "doubtful" if any(each.cause == "doubtful" for each in verdicts) else None


class _Offsets:
    """The °C that bands add at any pixel position, from a table for each direction."""

    def __init__(self, grid: Grid, verdicts: list[Verdict]) -> None:
        self._tables = [_table(grid, each.bands) for each in verdicts]

    def at(self, window: Window, factor: int = 1) -> np.ndarray:
        """`factor` is the side of the window's cells, in pixels."""
        row, col = ((each + 0.5) * factor for each in np.ogrid[window.slices()])
        offsets = np.zeros(window.shape, np.float32)
        for table, first, right, down in self._tables:
            offsets += table.take((col * right + (row * down + first)).astype(np.intp), mode="clip")
        return offsets


def _less(layer: Layer, offsets: _Offsets, level: float) -> Layer:
    return Windowed(layer.grid, lambda w: round_celsius(layer.read(w) - offsets.at(w) + level))


def _table(grid: Grid, bands: Bands) -> tuple[np.ndarray, float, float, float]:
    """Offsets at close places; the place of the grid's corner; places a column, and a row."""
    right, down = np.multiply(grid.pixel_size, (math.cos(bands.angle), math.sin(bands.angle)))
    corners = np.array([0, right * grid.width])[:, None] + [0, down * grid.height]
    pace = max(min(grid.pixel_size) / _PLACES_A_PIXEL, float(np.ptp(corners)) / _MOST_PLACES)
    at = np.arange(corners.min() - pace, corners.max() + 2 * pace, pace)
    return bands.offsets(at).astype(np.float32), 0.5 - at[0] / pace, right / pace, down / pace


def _direction(grid: Grid, bands: Bands) -> float:
    along = np.divide((-math.sin(bands.angle), math.cos(bands.angle)), grid.pixel_size)
    return round(math.degrees(math.atan2(*grid.compass @ along)), 1) % 180


def _trend(ground: Ground, level: np.ndarray) -> float:
    """How much the plane through the crop rises from its lowest end to its highest."""
    if ground.usable.sum() < _SMALLEST_SIDE**2:
        return 0.0
    is_crop = ground.usable & (level < ground.cool + LARGEST_STEP)
    row, col = (each[::7] for each in is_crop.nonzero())
    design = np.column_stack([np.ones(len(row)), row, col])
    return float(np.ptp(design @ np.linalg.lstsq(design, level[row, col])[0]))
