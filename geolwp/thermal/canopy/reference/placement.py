"""Lays the evidence of plants on the mosaic, and checks that the two are in place."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np

from geolwp.engine.layers import Layer
from geolwp.engine.resample import Averaged, Mapping, Warped, finer_by, onto
from geolwp.errors import EvidenceError
from geolwp.feedback import warn
from geolwp.io.grid import Grid
from geolwp.thermal.alignment.reference import Reference
from geolwp.thermal.canopy.filters import square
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
_NO_OUTLINE = 0.01  # the same, of the crop's share
_STANDS_OUT = 6.0  # times the root mean square of the correlation; far off, chance has more tries
_AGREED = 2.0  # pixels
_RIVAL, _LONGEST_SHADOW = 0.3, 3.0  # of the best match, and metres, for another to be tried
_EVENER, _SAME = 0.85, 0.6  # of another place's spread, and °C between places that map alike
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
    place = _by_whole_scene(mosaic, evidence, shares_by, settings, pixel)
    if settings.reference is None or mosaic.grid.is_frame or mosaic.is_band_of(settings.reference):
        return place
    if settings.aligned and not mosaic.treatment.aligned:
        return place
    if not (shift := _off_the_shadows(shares_by(place), mosaic, pixel)):
        return place
    warn(
        f"The plants lie {abs(shift) * pixel:.2f} m from where the alignment put them, as when "
        "shadows have moved between the flights. They are taken where they are."
    )

    def moved(grid: Grid, layer: Layer) -> Layer:
        step = shift * (grid.width // mosaic.grid.width)
        return Warped(place(grid, layer), grid, lambda x, y: (x - step.real, y - step.imag))

    return moved


def _by_whole_scene(
    mosaic: Mosaic,
    evidence: Reference,
    shares_by: Callable[[Place], Shares],
    settings: EvidenceSettings,
    pixel: float,
) -> Place:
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
        if heat.std() < _EVEN / 3 or crop.std() < _NO_OUTLINE:
            continue
        windows += 1
        # Shaded ground may be as cool as leaves, and then only the sunlit ground shows.
        views = [crop, *([_detail(planes[0] + planes[1] + 0 * celsius)] if shares.shade else [])]
        power = np.sum([_correlation(heat, view) ** 2 for view in views], axis=0)
        if (shift := _shift(power)) is not None:
            shifts.append(shift)
    return Placement(np.array(shifts, complex), windows)


def _off_the_shadows(shares: Shares, mosaic: Mosaic, pixel: float) -> complex | None:
    """The shift that puts the plants' outlines on the plants, if they are not.

    A cool shadow has its plant's outline, so both match. Only on the plant is all that lies
    within the outline equally warm.
    """
    pairs, matches = [], np.zeros((2, _SIDE, _SIDE))
    for window in detailed_windows(shares, mosaic.temperature, _SIDE, 6):
        planes = [shares.whole(each) for each in shares.read(window)]
        celsius = mosaic.temperature.read(window) + 0 * planes[0]
        if _detail(planes[0] + 0 * celsius).std() < _NO_OUTLINE:
            continue
        pairs.append((np.fmax(planes[0], 0), celsius))
        heat = _detail(celsius)
        matches += [_correlation(heat, _detail(v + 0 * celsius)) for v in (planes[0], sum(planes))]
    own, with_shade = matches * np.sign(matches[0].flat[np.abs(matches[0]).argmax()])
    least = max(_RIVAL * own.max(), _STANDS_OUT * own.std(), 1e-9)
    is_peak = (own == cv2.dilate(own, square(1))) & (own > least)
    peaks = (_peak_at(own, row + 1, col + 1) for row, col in np.argwhere(is_peak[1:-1, 1:-1]))
    shifts = [each for each in peaks if _ASTRAY < abs(each) <= _LONGEST_SHADOW / pixel]
    here = np.s_[_SIDE // 2 - 1 : _SIDE // 2 + 2, _SIDE // 2 - 1 : _SIDE // 2 + 2]
    if not shifts or with_shade[here].max() > own.max():  # the shadows are where they were
        return None
    within = {each: _within(pairs, each) for each in (0j, *shifts)}
    best, *rivals = sorted(within, key=lambda each: within[each].spread)
    for rival in rivals:
        is_as_even = _EVENER * within[rival].spread < within[best].spread
        if is_as_even and abs(within[rival].mean - within[best].mean) > _SAME:
            raise EvidenceError(
                f"The plants of the reference fit {mosaic.name} in two places, "
                f"{abs(rival - best) * pixel:.1f} m apart, and one may be their shadow. Use a "
                "reference from the same flight, or tie the two with --control-points."
            )
    return best if within[best].spread < _EVENER * within[0j].spread else None


class _Warmth(NamedTuple):
    mean: float
    spread: float  # from pixel to pixel


def _within(pairs: list[tuple[np.ndarray, np.ndarray]], shift: complex) -> _Warmth:
    """°C within the plants, if they are moved by `shift`."""
    sums, move = np.full(3, 1e-9), np.array([[1, 0, shift.real], [0, 1, shift.imag]])
    for crop, celsius in pairs:
        inner = cv2.GaussianBlur(cv2.warpAffine(crop, move, crop.shape[::-1]), (0, 0), 0.7)
        weight = inner**6 * np.isfinite(celsius)
        celsius = np.nan_to_num(celsius)
        usual = cv2.blur(weight * celsius, (25, 25)) / (cv2.blur(weight, (25, 25)) + 1e-9)
        sums += [np.sum(weight * each) for each in (1, celsius, (celsius - usual) ** 2)]
    return _Warmth(sums[1] / sums[0], math.sqrt(sums[2] / sums[0]))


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
    return _peak_at(size, row, col)


def _peak_at(size: np.ndarray, row: int, col: int) -> complex:
    """From the middle, between the pixels."""
    middle = _SIDE // 2
    across = size[row - 1 : row + 2, col], size[row, col - 1 : col + 2]
    down, right = ((c - a) / (2 * (2 * b - a - c) + 1e-12) for a, b, c in across)
    return complex(col + right - middle, row + down - middle)
