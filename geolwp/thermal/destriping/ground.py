"""What a mosaic shows apart from its stripes: its rows, and the edges of its fields."""

import math
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from geolwp.thermal.destriping.overview import Overview

LARGEST_STEP = 6.5  # °C; a camera's offset was seen to jump by 4 to 6
WIDEST_ROWS = 12.5  # metres
_LEAST_BLUR = 0.6  # metres
_FAINTEST_ROWS = (0.2, 1.0)  # °C SD, up to 5 m apart and beyond
_CLEAR_ROWS = 0.7
_SOIL_TEXTURE, _ROW_TEXTURE = 2.0, 0.7  # °C SD that shows soil: anywhere, and in clear rows


class Rows(NamedTuple):
    spacing: float = 0.0  # metres; 0 without rows
    angle: float = math.nan  # of their normal
    size: float = 0.0  # the SD that they cause, in °C
    are_straight: bool = False  # or else `angle` holds only for a part of the field


class Ground:
    def __init__(self, overview: Overview) -> None:
        self.overview, self.has_data = overview, np.isfinite(overview.mean)
        self.rows = _rows(overview)
        self.blur = max(
            _LEAST_BLUR, 0.45 * self.rows.spacing, overview.cell
        )  # leaves 2% of the rows
        self._support = self.blurred(self.has_data.astype(np.float32))
        self.level = self.smoothed(overview.mean)
        self.texture = self.texture_of(overview.mean)
        self.smooth = self.slopes(self.level)
        self.usable = self._away_from_edges()

    @cached_property
    def cool(self) -> float:
        """The level of the crop, even where most of the mosaic is margin."""
        return float(np.percentile(self.level[self.usable][::5], 30))

    @cached_property
    def differences(self) -> list[np.ndarray]:
        """To the next cell to the right, and down. See `has_neighbours`."""
        filled = np.where(self.has_data, self.overview.mean, self.level)
        return [np.roll(filled, -1, axis) - filled for axis in (1, 0)]

    @cached_property
    def has_neighbours(self) -> np.ndarray:
        return _inner(self.has_data, np.ones((3, 3), np.uint8))

    def smoothed(self, values: np.ndarray) -> np.ndarray:
        """Without the rows. Small gaps are filled."""
        return self.blurred(np.where(self.has_data, values, 0)) / np.maximum(self._support, 1e-6)

    def texture_of(self, mean: np.ndarray) -> np.ndarray:
        """The SD of nearby pixels, which follows the difference between soil and crop."""
        return np.sqrt(self.smoothed(self.overview.variance + (mean - self.smoothed(mean)) ** 2))

    def midrange_of(self, mean: np.ndarray) -> np.ndarray:
        """Halfway between nearby leaves and soil, whatever share of the ground each has."""
        sides = [int(self.rows.spacing / each) | 1 for each in self.overview.grid.pixel_size[::-1]]
        near, extremes = np.ones(np.add(sides, 2), np.uint8), []
        for sign in (1, -1):
            lowest = cv2.erode(np.where(self.has_data, sign * mean, 1e3), near)
            extremes.append(sign * cv2.dilate(np.where(self.has_data, lowest, -1e3), near))
        return self.smoothed((extremes[0] + extremes[1]) / 2)

    def shows_soil(self, texture: np.ndarray) -> np.ndarray:
        """Sunlit and shaded leaves vary too, but less, and not in rows."""
        return texture > (_ROW_TEXTURE if self.rows.size > _CLEAR_ROWS else _SOIL_TEXTURE)

    def slopes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """°C a metre, to the right and down."""
        width, height = self.overview.grid.pixel_size
        return (
            cv2.Sobel(values, -1, 1, 0, ksize=1, scale=0.5 / width),
            cv2.Sobel(values, -1, 0, 1, ksize=1, scale=0.5 / height),
        )

    def inside(self, cells: np.ndarray) -> np.ndarray:
        """Weights that fade out. Ending at once, they would cut the rows and look like edges."""
        return (2 * self.blurred(cells.astype(np.float32)) - 1).clip(0) * cells

    def around(self, cells: np.ndarray) -> np.ndarray:
        """These cells, and those that the blur mixes with them."""
        return cv2.dilate(cells.astype(np.uint8), self._near) > 0

    @cached_property
    def _near(self) -> np.ndarray:
        return np.ones([2 * math.ceil(1.5 * each) + 1 for each in self._sigmas[::-1]], np.uint8)

    @cached_property
    def _sigmas(self) -> list[float]:
        return [self.blur / each for each in self.overview.grid.pixel_size]

    def blurred(self, values: np.ndarray) -> np.ndarray:
        x, y = self._sigmas
        sides = 2 * math.ceil(3 * x) + 1, 2 * math.ceil(3 * y) + 1
        return cv2.GaussianBlur(values, sides, x, sigmaY=y, borderType=cv2.BORDER_CONSTANT)

    def _away_from_edges(self) -> np.ndarray:
        """Where no step is too large for a camera, and rows do not give way to bare ground."""
        near, inside = self._near, self._support > 0.2

        def extremes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            low = cv2.erode(np.where(inside, values, 1e3), near)
            return low, cv2.dilate(np.where(inside, values, -1e3), near)

        (coolest, warmest), (smoothest, roughest) = extremes(self.level), extremes(self.texture)
        is_edge = warmest - coolest > 0.87 * LARGEST_STEP  # as much of a step as `near` spans
        is_edge |= roughest > 2 * smoothest + 1.5
        filled = cv2.morphologyEx(self.has_data.astype(np.uint8), cv2.MORPH_CLOSE, near)
        return _inner((filled > 0) & inside, near) & ~self.around(is_edge)


def spectrum_of(values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Padded with zeros to this shape."""
    padded = np.zeros(shape, np.float32)
    padded[: values.shape[0], : values.shape[1]] = values
    pairs = cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT, nonzeroRows=len(values))
    return pairs.view(np.complex64)[..., 0]


def _inner(cells: np.ndarray, shape: np.ndarray) -> np.ndarray:
    return cv2.erode(cells.astype(np.uint8), shape, borderValue=(0,)) > 0


def _rows(overview: Overview) -> Rows:
    mean, (width, height) = overview.mean, overview.grid.pixel_size
    has_data = np.isfinite(mean).astype(np.float32)
    box = [max(3, round(WIDEST_ROWS / each) | 1) for each in (width, height)]
    fine = mean - cv2.blur(np.nan_to_num(mean), box) / np.maximum(cv2.blur(has_data, box), 1e-6)
    shape = cv2.getOptimalDFTSize(mean.shape[0]), cv2.getOptimalDFTSize(mean.shape[1])
    power = np.abs(spectrum_of(np.nan_to_num(fine), shape)[:, : shape[1] // 2 + 1]) ** 2
    power *= 2 / (has_data.sum() * math.prod(shape))  # so that it sums to the variance
    down, right = np.fft.fftfreq(shape[0], height)[:, None], np.fft.rfftfreq(shape[1], width)
    frequency = np.hypot(down, right)
    # An edge has power at all frequencies, which falls as they rise. Rows have a peak.
    peaks = cv2.blur(power * frequency**1.5 * (frequency > 1 / WIDEST_ROWS), (3, 3))
    is_high = (peaks > peaks.max() / 2) & (peaks == cv2.dilate(peaks, np.ones((5, 5))))
    if not is_high.any():
        return Rows()
    # Of a lattice of trees, the widest spacing.
    row, col = np.unravel_index(np.where(is_high, frequency, np.inf).argmin(), power.shape)
    found = max(float(frequency[row, col]), 1 / WIDEST_ROWS)
    reach = max(0.1 * found, 1.5 / min(shape[0] * height, shape[1] * width))
    near = (frequency < 2 * found).nonzero()
    waves, power = down[near[0], 0] + 1j * right[near[1]], power[near]

    top = complex(down[row, 0], right[col])
    waves *= np.where((waves * top.conjugate()).real < 0, -1, 1)

    def variance(times: float) -> float:
        return float(power[abs(waves - times * top) < reach].sum())

    peak = variance(1)
    is_alone = (
        peak > 2 * math.sqrt(variance(0.7) * variance(1.3))
        and peak > _FAINTEST_ROWS[found < 0.2] ** 2
    )
    # A stripe's overtone has a stronger one below it, which `box` weakens if it is very long.
    below = max(map(variance, np.arange(0.1, 0.7, 0.1)))
    is_overtone = found < 0.4 and below > peak * (0.5 if found < 0.2 else 1)
    if is_overtone or not is_alone:
        return Rows()
    wave = np.average(waves, weights=power * (abs(waves - top) < reach))  # finer than one bin
    at_any_angle = float(power[abs(abs(waves) - abs(top)) < reach].sum())
    angle = math.atan2(wave.real, wave.imag)
    return Rows(1 / found, angle, math.sqrt(peak), peak > 0.6 * at_any_angle)
