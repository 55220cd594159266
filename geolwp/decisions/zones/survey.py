"""Finds the ground that the crop stands on, and lays cells along the way that it is worked."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely
from scipy import ndimage

from geolwp.decisions.stress_map import StressMap
from geolwp.decisions.totals import crop_area
from geolwp.decisions.zones.cells import Cells, CellSums, default_cell_size, square_metres
from geolwp.engine.layers import Derived
from geolwp.engine.shapes import burnt
from geolwp.errors import EvidenceError
from geolwp.io.vectors import footprint, read_polygons
from geolwp.thermal.canopy.pattern.finding import find_pattern
from geolwp.tooling.parameters import TableLike

_LEAST_REACH, _MOST_REACH = 3.0, 10.0  # metres; half the widest gap that counts as cropped
_STRAY = 100.0  # m²
_SPECK = 0.1  # of the largest piece of ground
_RECTANGLE = 0.85  # of the smallest one around it, that the ground must fill


@dataclass(frozen=True)
class Survey:
    cells: Cells
    ground: np.ndarray  # whether each square is cropped
    field: shapely.Geometry  # beyond which there is no zone
    is_straight: bool  # the cells lie along straight rows, or along the field's sides

    def tidied(self, least: float) -> "Survey":
        """With holes of under `least` m² filled, and specks away from the field left out."""
        squares = least / self.cells.square**2
        holes, _ = ndimage.label(ndimage.binary_fill_holes(self.ground) & ~self.ground)
        ground = self.ground | ((np.bincount(holes.ravel()) < squares)[holes] & (holes > 0))
        pieces, _ = ndimage.label(ground)
        sizes = np.bincount(pieces.ravel())
        return replace(
            self, ground=ground & (sizes >= min(squares, _SPECK * sizes[1:].max()))[pieces]
        )


class Surveyor:
    """Lays out the cells. A pass that computes the map may gather their `sums` on its way."""

    def __init__(
        self,
        stress: StressMap,
        size: float | None,
        boundary: TableLike | None = None,
        exclude: TableLike | None = None,
    ) -> None:
        """`size` is that of a cell. The map itself already leaves out what is in `exclude`."""
        grid = stress.values.grid
        field = footprint(grid)
        if exclude is not None:
            field -= shapely.union_all(read_polygons(exclude, grid, must_overlap=False).geometry)
        if boundary is not None:
            field &= shapely.union_all(read_polygons(boundary, grid).geometry)
            field = shapely.multipolygons([each for each in shapely.get_parts(field) if each.area])
            stress = _cut(stress, field)
        self._stress, self._field = stress, field
        self._direction, spacing = _rows_of(stress)
        size = size or default_cell_size(float(square_metres(field, grid)), grid, spacing)
        self.sums = CellSums(stress, size, self._direction)

    def survey(self) -> Survey:
        cells = self.sums.cells()
        if not cells.seen.any():
            raise EvidenceError("The map has no canopy to zone. Check the map and any boundary.")
        ground, is_straight = _cropped(cells), self._direction is not None
        if not is_straight and (side := _side_of_rectangle(ground)) is not None:
            is_straight = True
            if abs((math.degrees(math.atan2(*side)) + 45) % 90 - 45) > 2:
                direction = math.degrees(math.atan2(*cells.grid.compass @ side))
                cells = CellSums(self._stress, cells.size, direction).cells()
                ground = _cropped(cells)
        within = burnt(np.array([self._field]), cells.grid).read(cells.grid.window) == 1
        return Survey(cells, ground & (within | cells.seen), self._field, is_straight)


def _cut(stress: StressMap, field: shapely.Geometry) -> StressMap:
    inside = burnt(np.array([field]), stress.values.grid)
    values, status = (
        Derived(lambda each, keep: np.where(keep == 1, each, np.nan), layer, inside)
        for layer in (stress.values, stress.status)
    )
    return replace(stress, values=values, status=status)


def _rows_of(stress: StressMap) -> tuple[float | None, float | None]:
    """The direction of the rows in degrees from north and their spacing in metres, if known."""
    if stress.treatment.row_spacing:
        return stress.treatment.row_direction, stress.treatment.row_spacing
    if stress.treatment.whole_surface:
        return None, None
    pattern = find_pattern(Derived(np.isnan, stress.status))  # the map's gaps show the rows
    return (pattern.direction, pattern.spacing) if pattern else (None, None)


def _cropped(cells: Cells) -> np.ndarray:
    """The squares with crop or doubt, and the gaps between them.

    A small doubt that lies off the crop, such as a tree in the yard, draws no zone out to it.
    """
    crop = crop_area(cells.totals) > 0
    if not crop.any() or not (doubted := cells.seen & ~crop).any():
        return _with_gaps(cells.seen, cells.square)
    near = ndimage.binary_dilation(_with_gaps(crop, cells.square))
    pieces, _ = ndimage.label(_with_gaps(doubted, cells.square))
    is_kept = np.bincount(pieces.ravel()) * cells.square**2 >= _STRAY
    is_kept[pieces[near]] = True
    return _with_gaps(crop | (doubted & is_kept[pieces]), cells.square)


def _with_gaps(seen: np.ndarray, square: float) -> np.ndarray:
    """But not the bare margins around them. `square` is in metres."""
    margin = math.ceil(_MOST_REACH / square) + 2

    def distance(inside: np.ndarray) -> np.ndarray:
        return cv2.distanceTransform(inside.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)

    to_crop = square * distance(~np.pad(seen, margin))

    def closed(reach: float) -> np.ndarray:
        return square * distance(to_crop <= reach) > reach

    # Young trees stand further apart than rows of cotton, and the gaps themselves tell how far.
    typical = float(np.median(to_crop[closed(_MOST_REACH)]))
    gaps = closed(min(_LEAST_REACH + 2.5 * typical, _MOST_REACH))
    return seen | gaps[margin:-margin, margin:-margin]


def _side_of_rectangle(ground: np.ndarray) -> np.ndarray | None:
    """In columns and rows, if the ground is about rectangular."""
    edge = np.argwhere(ground & ~ndimage.binary_erosion(ground))[:, ::-1]
    box = shapely.oriented_envelope(shapely.multipoints(edge))
    if not box.area or ground.sum() < _RECTANGLE * box.area:
        return None
    return np.diff(shapely.get_coordinates(box)[:2], axis=0)[0]
