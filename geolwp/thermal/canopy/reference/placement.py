"""Lays the evidence of plants on the mosaic, and checks that the two are in place."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from geolwp.engine.layers import Layer
from geolwp.engine.resample import Averaged, Mapping, Warped, finer_by, onto
from geolwp.errors import EvidenceError
from geolwp.feedback import warn
from geolwp.io.grid import Grid
from geolwp.thermal.alignment.reference import Reference
from geolwp.thermal.canopy.options import EvidenceSettings
from geolwp.thermal.canopy.reference.blur import detailed_windows, measure_blur
from geolwp.thermal.canopy.reference.shares import Shares, split_grid
from geolwp.thermal.mosaic import Mosaic, signature_of

# Brings a layer of the evidence onto the mosaic's grid, or onto that grid with its pixels split.
Place: TypeAlias = Callable[[Grid, Layer], Layer]

_IN_PLACE, _ASTRAY = 0.4, 1.5  # pixels: not worth aligning, and too far off to go on
# Shares of the mosaic's detail that plants in place explain. Height explains less than colour.
_EXPLAINED, _EXPLAINED_BY_HEIGHT = 0.5, 0.04
_SIDE = 128  # pixels
_EVEN = 0.3  # °C; a window with less detail cannot be placed, and has nothing to misplace
_STANDS_OUT = 6.0  # times the root mean square of the correlation; far off, chance has more tries
_AGREED = 2.0  # pixels
_BETTER = 1.25  # than in place, for a match elsewhere to count


@dataclass(frozen=True)
class Placement:
    shifts: np.ndarray  # of the mosaic, as columns + i × rows, in each window that was matched
    windows: int  # with detail in both mosaics

    @property
    def offset(self) -> float:
        """Pixels, which a quarter of the windows exceed. A rotation leaves the middle in place."""
        return float(np.percentile(np.abs(self.shifts), 75)) if self.shifts.size else 0.0

    @property
    def is_matched(self) -> bool:
        return 3 * len(self.shifts) >= self.windows

    @property
    def common_shift(self) -> complex | None:
        """If the windows agree on one."""
        if len(self.shifts) < max(3, self.windows / 2):
            return None
        shift = complex(np.median(self.shifts.real), np.median(self.shifts.imag))
        return shift if np.percentile(np.abs(self.shifts - shift), 60) < _AGREED else None


def placed(
    mosaic: Mosaic,
    evidence: Reference,
    shares_by: Callable[[Place], Shares],
    settings: EvidenceSettings,
    pixel: float,
) -> Place:
    """How to lay what `evidence` shows on the mosaic, so that the mask fits the user's file."""
    source = evidence.source

    def as_it_lies(grid: Grid, layer: Layer) -> Layer:
        return onto(grid, layer, source.name)

    # Another flight's reference lies off by its own error of position.
    is_same = settings.reference is None or mosaic.treatment.aligned_to == signature_of(source.grid)
    if (mosaic.treatment.aligned and is_same) or mosaic.is_band_of(settings.reference):
        return as_it_lies
    if source.grid.is_frame and not source.grid.matches(mosaic.grid):
        return _by_alignment(mosaic, evidence, settings)  # two pictures have no other place
    shares = shares_by(as_it_lies)
    found = check_placement(shares, mosaic.temperature)
    if settings.aligned and found.is_matched and found.offset <= _IN_PLACE:
        return as_it_lies
    try:
        return _by_alignment(mosaic, evidence, settings)
    except EvidenceError as error:
        shift, limits = found.common_shift, settings.alignment
        if shift and _IN_PLACE < abs(shift) <= limits.max_shift / pixel:
            warn(
                f"No full alignment could be verified, so the plants are moved by the "
                f"{abs(shift) * pixel:.2f} m on which {len(found.shifts)} places agree."
            )
            return _moving(mosaic.grid, mosaic.grid, lambda x, y: (x - shift.real, y - shift.imag))
        if found.is_matched and found.offset > _ASTRAY:
            raise EvidenceError(
                f"{error} They are about {found.offset * pixel:.2g} m apart, so --aligned cannot "
                "be trusted either."
            ) from error
        if not found.is_matched:
            fit = measure_blur(shares, mosaic, pixel).contrasts
            least = _EXPLAINED_BY_HEIGHT if settings.reference is None else _EXPLAINED
            # Rows that are out by half their spacing fit well too, with the ground the cooler.
            fits = fit.explained >= least and (settings.aligned or fit.typical[0] > 0)
            if not fits and fit.misfit > (2.0 if settings.aligned else 0.5):
                advice = (
                    "" if settings.aligned else " If the two are surely in place, give --aligned."
                )
                raise EvidenceError(f"{error}{advice}") from error
    if not settings.aligned:
        warn("No alignment could be verified, so the plants are taken where they lie.")
    return as_it_lies


def _by_alignment(mosaic: Mosaic, evidence: Reference, settings: EvidenceSettings) -> Place:
    from geolwp.thermal.alignment.aligning import align_mosaic

    alignment = align_mosaic(mosaic, evidence, settings.alignment)
    shift = math.hypot(alignment.facts.shift_east, alignment.facts.shift_north)
    if mosaic.grid.crs and shift > max(mosaic.grid.pixel_size):
        remedy = "Leave out --aligned." if settings.aligned else "Use align first."
        warn(f"The mosaic is {shift:.2f} m off the reference, and so is its mask. {remedy}")
    return _moving(mosaic.grid, alignment.mosaic.grid, alignment.place)


def _moving(own: Grid, aligned: Grid, to_aligned: Mapping) -> Place:
    def place(grid: Grid, layer: Layer) -> Layer:
        split = grid.width // own.width
        factor = finer_by(layer.grid, split_grid(aligned, split))
        coarse = Averaged(layer, factor) if factor > 1 else layer
        return Warped(
            coarse,
            grid,
            lambda col, row: coarse.grid.locate(aligned, *to_aligned(col / split, row / split)),
        )

    return place


def check_placement(shares: Shares, temperature: Layer) -> Placement:
    """By phase correlation, in which gaps and ragged edges outvote the rows' own repetition.

    Its sign is ignored, for the ground may be the cooler.
    """
    shifts, windows = [], 0
    for window in detailed_windows(shares, temperature, _SIDE, 12):
        planes = [shares.whole(each) for each in shares.read(window)]
        celsius = temperature.read(window) + 0 * planes[0]
        heat, crop = _detail(celsius), _detail(planes[0] + 0 * celsius)
        if heat.std() < _EVEN / 3 or crop.std() < 0.01:
            continue
        windows += 1
        # Shaded ground may be as cool as leaves, and then only the sunlit ground shows.
        views = [crop, *([_detail(planes[0] + planes[1] + 0 * celsius)] if shares.shade else [])]
        power = np.sum([_correlation(heat, view) ** 2 for view in views], axis=0)
        if (shift := _shift(power)) is not None:
            shifts.append(shift)
    return Placement(np.array(shifts, complex), windows)


def _detail(values: np.ndarray) -> np.ndarray:
    """Tapered towards the edge of the data, which both mosaics would otherwise share."""
    known = np.isfinite(values)
    values, weight = np.where(known, values, 0), known.astype(np.float32)
    background = cv2.blur(values, (17, 17)) / (cv2.blur(weight, (17, 17)) + 1e-6)
    inside = cv2.distanceTransform(np.pad(known, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return (values - background) * np.sin(np.minimum(inside / 16, 1) * np.pi / 2) ** 2


def _correlation(heat: np.ndarray, view: np.ndarray) -> np.ndarray:
    cross = np.fft.rfft2(heat) * np.fft.rfft2(view).conj()
    frequency = np.hypot(np.fft.fftfreq(_SIDE)[:, None], np.fft.rfftfreq(_SIDE))
    cross *= np.exp(-((frequency / 0.25) ** 2)) / (np.abs(cross) + 1e-9)  # finer detail is noise
    return np.fft.fftshift(np.fft.irfft2(cross))


def _shift(power: np.ndarray) -> complex | None:
    size, middle = np.sqrt(power), _SIDE // 2
    row, col = np.add(np.unravel_index(size[1:-1, 1:-1].argmax(), (_SIDE - 2,) * 2), 1)
    is_far = math.hypot(row - middle, col - middle) > 8
    if size[row, col] < (_STANDS_OUT + 3 * is_far) * math.sqrt(power.mean()):
        return None
    if max(abs(row - middle), abs(col - middle)) > 1 and (
        size[row, col] < _BETTER * size[middle, middle]
    ):
        return 0j
    across = size[row - 1 : row + 2, col], size[row, col - 1 : col + 2]
    down, right = ((c - a) / (2 * (2 * b - a - c) + 1e-12) for a, b, c in across)
    return complex(col + right - middle, row + down - middle)
