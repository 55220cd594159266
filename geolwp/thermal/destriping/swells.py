"""Finds the soft wave that the field's own edges hid from the search for bands.

A profile is ruled by its steepest steps. Here those are left out, and the gentle slopes speak.
"""

import math

import cv2
import numpy as np

from geolwp.thermal.destriping.bands import Bands
from geolwp.thermal.destriping.ground import LARGEST_STEP, Ground, spectrum_of
from geolwp.thermal.destriping.waves import LEAST_CYCLES, SINE

_SIDE = 64  # samples along the mosaic's longer side, at least
_PADDING = 4
_NARROWEST = 15.0  # metres; narrower bands are steep enough to be found among the rows' edges


def strongest_swell(ground: Ground) -> tuple[Bands, float]:
    """The wide sine wave, in any direction, that the crop shows most of; and its SD in °C."""
    step = max(1, min(max(ground.level.shape) // _SIDE, int(2 / ground.overview.cell)))
    usable, level, right, down = (
        each[::step, ::step] for each in (ground.usable, ground.level, *ground.smooth)
    )
    is_crop = usable & (level < ground.cool + LARGEST_STEP)
    slopes = np.array([each - np.median(each[is_crop]) for each in (right, down)])
    steepness = np.hypot(*slopes)
    weights = is_crop / (1 + (steepness / (3 * np.median(steepness[is_crop]) + 1e-6)) ** 2) ** 2
    shape = (cv2.getOptimalDFTSize(_PADDING * max(level.shape)),) * 2
    width, height = np.multiply(ground.overview.grid.pixel_size, step)
    u, v = np.fft.fftfreq(shape[1], width), np.fft.fftfreq(shape[0], height)
    cols, rows = (np.flatnonzero(np.abs(each) < 0.5 / _NARROWEST) for each in (u, v))
    u, v = u[cols], v[rows, None]
    x, y = (spectrum_of(each * weights, shape)[np.ix_(rows, cols)] for each in slopes)
    # How many cycles of each wave the crop spans, as if it were spread evenly.
    row, col = is_crop.nonzero()
    (xx, xy), (_, yy) = np.cov(col * width, row * height)
    cycles = np.sqrt(12 * (xx * u**2 + 2 * xy * u * v + yy * v**2))
    is_sought = (cycles > LEAST_CYCLES) & (np.hypot(u, v) < 0.5 / _NARROWEST)
    waves = (x * u + y * v) / (u**2 + v**2 + 1e-12) * is_sought
    waves /= math.pi * weights.sum()
    i, j = np.unravel_index(np.abs(waves).argmax(), waves.shape)
    angle, band = math.atan2(v[i, 0], u[j]), 0.5 / (math.hypot(v[i, 0], u[j]) or 1)
    reach = math.ceil(math.hypot(*np.multiply(level.shape, (height, width))) / band) + 2
    numbers, amplitude = np.arange(-reach, reach + 1), float(abs(waves[i, j]))
    places = band * (numbers - np.angle(waves[i, j]) / math.pi)
    steps = 2.45 * amplitude * (-1.0) ** numbers  # blending leaves less of each
    return Bands(angle, places, steps, SINE * band, is_regular=True), amplitude / math.sqrt(2)
