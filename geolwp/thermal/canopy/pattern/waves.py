"""Measures the strongest wave in each of many small windows, by its Fourier peak."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from geolwp.compiled import compiled_in_place, compiled_part

WINDOW = 32  # pixels a side
PERIOD = 5.5  # pixels; a raster is averaged until its rows lie about this far apart
_BACKGROUND, _GAIN = 8, 10  # pixels that the two filters of `_levelled` reach
MARGIN = WINDOW // 2 + _BACKGROUND + _GAIN  # pixels around a window's centre that bear on it

_TAPER = np.sin(np.pi * (np.arange(WINDOW) + 0.5) / WINDOW).astype(np.float32) ** 2
_DOWN, _ACROSS = np.meshgrid(np.fft.fftfreq(WINDOW), np.fft.rfftfreq(WINDOW), indexing="ij")
_SECTOR = math.radians(22)  # half of it; the axes of a lattice lie at least 45° apart


@dataclass(frozen=True)
class Waves:
    """For each window, the wave −amplitude × cos 2π(phase + vector · offset from its centre)."""

    vector: np.ndarray  # turns a pixel, along columns and along rows
    phase: np.ndarray  # turns; whole numbers are the wave's troughs
    amplitude: np.ndarray  # in the raster's unit
    clarity: np.ndarray  # the wave's share of the window's detail


class Spectra:
    """The spectra of windows `step` pixels apart. `values` has MARGIN more on every side."""

    def __init__(self, values: np.ndarray, step: int) -> None:
        detail, gain, valid = _levelled(values)
        inner = (slice(MARGIN - WINDOW // 2, WINDOW // 2 - MARGIN),) * 2
        windows = sliding_window_view(detail[inner], (WINDOW, WINDOW))[::step, ::step]
        # Without a `norm` numpy works in double precision, and takes three times as long.
        taper = np.outer(_TAPER, _TAPER) * WINDOW**2
        self._spectra = np.fft.rfft2(windows * taper, norm="forward")
        self.power = self._spectra.real**2 + self._spectra.imag**2
        centres = tuple(slice(MARGIN, MARGIN + step * n, step) for n in windows.shape[:2])
        self._gain, self.has_data = gain[centres], valid[centres]

    def strongest(self, shortest: float, longest: float, toward: float | None = None) -> Waves:
        """Among waves of these lengths in pixels, and if given near one angle in radians."""
        frequency = np.hypot(_DOWN, _ACROSS)
        allowed = (frequency >= 1 / longest - 0.5 / WINDOW) & (frequency <= 1 / shortest + 0.02)
        if toward is not None:
            allowed &= np.abs(np.sin(np.arctan2(_DOWN, _ACROSS) - toward)) < math.sin(_SECTOR)
        peaks = np.zeros((*self.power.shape[:2], 5), np.float32)
        _peaks(self._spectra, self.power, np.argwhere(allowed).copy(), peaks)
        vector, phase, size, clarity = peaks[..., :2], peaks[..., 2], peaks[..., 3], peaks[..., 4]
        # Taking the background away weakened the longer waves.
        passed = 1 - np.exp(-2 * (np.pi * _BACKGROUND / 3) ** 2 * (vector**2).sum(-1))
        amplitude = size * self._gain / np.maximum(passed, 0.3) * (8 / WINDOW**2)
        # Chance raises lower peaks within one sector than within the whole ring.
        clarity = clarity * (1 if toward is None else 2.5)
        return Waves(vector, phase, amplitude, clarity * self.has_data)

    def angles(self, shortest: float, longest: float) -> tuple[float, float]:
        """Of the strongest wave over all windows, and of the strongest that crosses it."""
        frequency, angle = np.hypot(_DOWN, _ACROSS), np.arctan2(_DOWN, _ACROSS)
        power = self.power.sum((0, 1))
        first = angle.flat[
            (power * (frequency >= 1 / longest) * (frequency <= 1 / shortest)).argmax()
        ]
        crosses = (np.abs(np.sin(angle - first)) > 0.7) & (frequency >= 1 / (1.5 * longest))
        second = angle.flat[(power * crosses).argmax()]
        return float(first), float(second)


def _levelled(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The detail at one strength throughout, so that a hot road cannot outweigh faint rows."""
    valid = np.isfinite(values)
    weight, is_whole = valid.astype(np.float32), valid.all()

    def mean(of: np.ndarray, reach: int) -> np.ndarray:
        size = (2 * reach + 1,) * 2
        total = cv2.GaussianBlur(of, size, reach / 3)
        if is_whole:
            return total
        return total / (cv2.GaussianBlur(weight, size, reach / 3) + np.float32(1e-9))

    known = np.where(valid, values, np.float32(0))
    detail = (known - mean(known, _BACKGROUND)) * weight
    # The floor keeps rounding errors on even ground from being raised to a pattern.
    gain = np.sqrt(mean(detail * detail, _GAIN)) + np.float32(1e-3)
    return detail / gain, gain, cv2.blur(weight, (7, 7)) > 0.2


@compiled_part
def _power_at(power: np.ndarray, down: int, across: int) -> float:
    """The half of the spectrum that is not stored mirrors the half that is."""
    if across < 0 or across > WINDOW // 2:
        down, across = -down, -across % WINDOW
    return power[down % WINDOW, across] + 1e-12


@compiled_part
def _offset(before: float, peak: float, after: float) -> float:
    """Where a wave lies between the bins: exact for this taper (Grandke, 1983)."""
    before, peak, after = math.sqrt(before), math.sqrt(peak), math.sqrt(after)
    return 2 * (after - before) / (before + 2 * peak + after)


@compiled_in_place
def _peaks(spectra: np.ndarray, powers: np.ndarray, allowed: np.ndarray, peaks: np.ndarray) -> None:
    for row in range(powers.shape[0]):
        for col in range(powers.shape[1]):
            power, most, i, j = powers[row, col], 0.0, 0, 0
            for n in range(len(allowed)):
                if power[allowed[n, 0], allowed[n, 1]] > most:
                    i, j = allowed[n, 0], allowed[n, 1]
                    most = power[i, j]
            near, highest = 0.0, 0.0
            for di in range(-1, 2):
                for dj in range(-1, 2):
                    each = _power_at(power, i + di, j + dj)
                    near, highest = near + each, max(highest, each)
            if most == 0 or highest > 1.001 * most:  # the flank of a wave that is not looked for
                continue
            down = _offset(_power_at(power, i - 1, j), most, _power_at(power, i + 1, j))
            across = _offset(_power_at(power, i, j - 1), most, _power_at(power, i, j + 1))
            signed, value = (i if i < WINDOW // 2 else i - WINDOW), spectra[row, col, i, j]
            at_centre = (signed + j) * (WINDOW - 1) / (2 * WINDOW)
            peak = peaks[row, col]
            peak[0], peak[1] = (j + across) / WINDOW, (signed + down) / WINDOW
            peak[2] = (math.atan2(value.imag, value.real) / (2 * math.pi) + at_centre + 0.5) % 1
            peak[3] = math.sqrt(near) / 1.5
            # The wave's own first harmonic does not count against it.
            rest = -near
            for k in range(power.shape[0]):
                for m in range(power.shape[1]):
                    rest += power[k, m] if m else 0.5 * power[k, m]
            twice = round(2 * (signed + down)), round(2 * (j + across))
            for di in range(-1, 2):
                for dj in range(-1, 2):
                    rest -= _power_at(power, twice[0] + di, twice[1] + dj)
            peak[4] = near / (near + max(rest, 0.0))
