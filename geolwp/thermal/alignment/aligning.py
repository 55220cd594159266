"""Aligns a mosaic, and reports how well."""

import cmath
import math
from typing import TYPE_CHECKING

import numpy as np
from affine import Affine

from geolwp.engine.blocks import one_thread_a_library
from geolwp.engine.layers import Derived
from geolwp.engine.resample import Warped
from geolwp.feedback import note, warn
from geolwp.io.grid import Grid
from geolwp.thermal.alignment.control import read_control_points
from geolwp.thermal.alignment.facts import AlignmentFacts
from geolwp.thermal.alignment.fitting import Fit
from geolwp.thermal.alignment.limits import paired, shift_of
from geolwp.thermal.alignment.options import AlignSettings
from geolwp.thermal.alignment.pair import Pair
from geolwp.thermal.alignment.reference import Reference
from geolwp.thermal.alignment.registration import (
    Registration,
    by_control_points,
    by_sift,
    by_structure,
)
from geolwp.thermal.alignment.similarity import overlays, similarities, telling_point
from geolwp.thermal.alignment.transform import Transform
from geolwp.thermal.mosaic import Mosaic, round_celsius, signature_of
from geolwp.tooling.parameters import RasterLike

if TYPE_CHECKING:
    import geopandas as gpd

_WELL_COVERED = 0.8
_LOOSE = 1.0  # pixels of the coarser mosaic
_DEFAULTS = AlignSettings()


class Alignment:
    """An aligned mosaic. It is resampled as it is read."""

    def __init__(self, pair: Pair, found: Registration) -> None:
        self._pair, self._fit = pair, found.fit
        self.facts = _facts(pair, found)
        self._shown = telling_point(pair, found.fit.ties.at, found.fit.transform)
        self._origin, self._step, grid = _aligned_grid(pair, found.fit.transform)
        warped = Warped(pair.temperature, grid, self._source_of, method="cubic")
        rounded = Derived(round_celsius, warped)
        self.mosaic = pair.mosaic.after(
            rounded, aligned=_summary(self.facts), aligned_to=signature_of(pair.reference.grid)
        )

    def place(self, col: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where pixel positions of the original mosaic land on the aligned grid."""
        points = np.stack(np.broadcast_arrays(col, row), axis=-1).astype(float)
        placed = self._fit.transform(np.nan_to_num(points).reshape(-1, 2)).reshape(points.shape)
        placed = np.where(np.isfinite(points).all(axis=-1, keepdims=True), placed, np.nan)
        placed = (placed - self._origin) / self._step
        return placed[..., 0], placed[..., 1]

    def overlay(self) -> tuple[np.ndarray, np.ndarray]:
        """RGB pictures, before and after: the thermal outlines in magenta over the reference."""
        return overlays(self._pair, self._shown, self._fit.transform)

    def tie_points(self) -> "gpd.GeoDataFrame":
        """Each tie point at its true position, with the columns that control points have."""
        import geopandas as gpd

        pair, fit = self._pair, self._fit
        reference = pair.reference.grid
        thermal_x, thermal_y = pair.mosaic.grid.to_world(*fit.ties.at.T)
        reference_x, reference_y = reference.to_world(*reference.locate(pair.grid, *fit.ties.to.T))
        columns = {
            "thermal_x": thermal_x,
            "thermal_y": thermal_y,
            "reference_x": reference_x,
            "reference_y": reference_y,
            "residual_px": np.hypot(*(fit.ties.to - fit.transform(fit.ties.at)).T),
            "held_out_px": fit.misses,
        }
        points = gpd.points_from_xy(*pair.grid.to_world(*fit.ties.to.T))
        return gpd.GeoDataFrame(columns, geometry=points, crs=pair.grid.plane)

    def _source_of(self, col: np.ndarray, row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        placed = np.column_stack([col.ravel(), row.ravel()]) * self._step + self._origin
        x, y = self._fit.transform.inverse(placed).T
        return x.reshape(col.shape), y.reshape(col.shape)


def align_mosaic(
    mosaic: Mosaic, reference: RasterLike | Reference, settings: AlignSettings = _DEFAULTS
) -> Alignment:
    """Register `mosaic` to `reference`. Raises EvidenceError if no fit can be verified."""
    if not isinstance(reference, Reference):
        reference = Reference(reference, mosaic.grid)
    (pair, limits), points = paired(mosaic, reference, settings), settings.control_points
    ties = None if points is None else read_control_points(points, pair)
    pair.decode()
    with one_thread_a_library():  # the fits are too small to share out
        if ties is not None:
            found = by_control_points(pair, ties)
        else:
            found = (by_sift if settings.align_method == "sift" else by_structure)(pair, limits)
        alignment = Alignment(pair, found)
    pair.release()
    note(f"Aligned by {_summary(alignment.facts)}.")
    if found.coverage < _WELL_COVERED:
        warn(
            f"Tie points cover {found.coverage:.0%} of {mosaic.name}. The rest follows their "
            "overall shift, rotation and scale, unchecked."
        )
    if alignment.facts.residual_px > _LOOSE * pair.finest:
        warn(
            f"{mosaic.name} is still about {alignment.facts.residual_px:.1f} pixels off in places, "
            "so thin rows may lose their canopy. A smaller part of it may align better."
        )
    return alignment


def _summary(facts: AlignmentFacts) -> str:
    return (
        f"{facts.method} ({facts.model}, {facts.tie_points} tie points, held-out error "
        f"{facts.residual_px:.2f} px)"
    )


def _facts(pair: Pair, found: Registration) -> AlignmentFacts:
    fit: Fit = found.fit
    t, pixel = pair.grid.transform, pair.grid.pixel_size
    axes = np.array([[t.a, t.b], [t.d, t.e]])
    axes /= np.hypot(*axes)
    if pair.are_frames:
        axes[1] *= -1  # a picture's north is its top
    east, north = axes @ shift_of(pair, fit.transform)
    scale, angle = cmath.polar(fit.transform.turn(pixel))
    before, after = similarities(pair, fit.ties.at, fit.transform)
    return AlignmentFacts(
        method=found.method,
        model=fit.model,
        shift_east=float(east),
        shift_north=float(north),
        rotation=math.degrees(angle) * float(np.sign(np.linalg.det(axes))),
        scale=scale,
        tie_points=len(fit.ties),
        coverage=found.coverage,
        residual_px=fit.error,
        residual_m=None if pair.grid.crs is None else fit.error * math.sqrt(math.prod(pixel)),
        residuals_by_model=fit.errors,
        ssim_before=before,
        ssim_after=after,
    )


def _aligned_grid(pair: Pair, transform: Transform) -> tuple[np.ndarray, float, Grid]:
    """The thermal grid, moved by whole pixels and resized to hold every pixel's new place.

    A frame's pixel size is not known beforehand, and follows from the fit.
    """
    grid = pair.grid
    step = abs(transform.turn(grid.pixel_size)) if pair.are_frames else 1.0
    along = np.linspace(0, 1, 1000)
    sides = [np.column_stack([along, np.full_like(along, end)]) for end in (0, 1)]
    rim = np.vstack([*sides, *(side[:, ::-1] for side in sides)]) * (grid.width, grid.height)
    placed = transform(rim) / step
    # A pixel has data if its centre is inside the rim.
    low, high = np.floor(placed.min(axis=0) + 0.45), np.ceil(placed.max(axis=0) - 0.45)
    width, height = (high - low).astype(int).tolist()
    moved = grid.transform @ Affine.scale(step) @ Affine.translation(*low.tolist())
    return low * step, step, Grid(grid.crs, moved, height, width)
