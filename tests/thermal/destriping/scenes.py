"""Simulated fields with bands of known cause."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import rioxarray  # noqa: F401
import xarray as xr
from affine import Affine
from rasterio.crs import CRS

from geolwp.io.grid import Grid

SHAPES = ("square", "sine", "blended", "random", "sawtooth", "seam")


def distances(grid, angle):
    """Metres along a direction that is turned from east towards south."""
    (width, height), (row, col) = grid.pixel_size, np.indices(grid.window.shape) + 0.5
    return col * width * np.cos(np.radians(angle)) + row * height * np.sin(np.radians(angle))


def bands(grid, shape, angle, width, seed=0):
    """Between −1 and 1."""
    rng = np.random.default_rng(seed)
    place = distances(grid, angle) / width + rng.uniform(0, 2)
    wave, number = np.sin(np.pi * place), (place - place.min()).astype(int)
    return {
        "square": np.sign(wave),
        "sine": wave,
        "blended": np.tanh(3 * wave),
        "random": rng.uniform(-1, 1, number.max() + 1)[number],
        "sawtooth": 2 * (place % 1) - 1,
        "seam": np.sign(place - place.min() - np.ptp(place) * rng.uniform(0.35, 0.65)),
    }[shape]


@dataclass(frozen=True)
class Scene:
    """Leaves at 30 °C on soil at 42, each with patches of its own."""

    size: tuple[float, float] = (70, 90)  # metres, down and across
    pixel: float = 0.2
    spacing: float = 1.0
    row_angle: float = 20.0  # as in `distances`
    cover: float = 0.55
    margin: float = 0.0  # metres of bare ground all round
    contrast: float = 12.0
    seed: int = 0

    @cached_property
    def grid(self):
        height, width = (round(side / self.pixel) for side in self.size)
        corner = Affine(self.pixel, 0, 500_000, 0, -self.pixel, 4_000_000)
        return Grid(CRS.from_epsg(32611), corner, height, width)

    def temperatures(self, leaves=0.0, soil=0.0, *, across=None, planted=1.0, growth=1.0):
        """With these changes inside the field. `across` is metres across rows that bend."""
        rng, shape = np.random.default_rng(self.seed), self.grid.window.shape

        def patches(metres):
            coarse = rng.normal(size=[int(side / metres) + 2 for side in self.size])
            return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)

        inside, edge = np.zeros(shape), round(self.margin / self.pixel)
        inside[edge : shape[0] - edge, edge : shape[1] - edge] = 1
        across = distances(self.grid, self.row_angle) if across is None else across
        apart = np.abs(across / self.spacing % 1 - 0.5)
        half = self.cover / 2 * (growth + 0.08 * patches(1.5)) if self.cover < 1 else 1
        crop = inside * planted * np.clip((half - apart) * self.spacing / self.pixel + 0.5, 0, 1)
        cool = 30 + 0.7 * patches(25) + 0.3 * patches(4) + 0.4 * patches(0.4) + leaves
        warm = 30 + self.contrast + patches(20) + 0.6 * patches(2) + soil * inside
        seen = cv2.GaussianBlur(crop * cool + (1 - crop) * warm, (0, 0), 0.7)
        return (seen + 0.1 * rng.normal(size=shape)).astype(np.float32)


def as_array(values, grid):
    col, row = np.arange(grid.width) + 0.5, np.arange(grid.height) + 0.5
    coords = {"y": grid.to_world(0, row)[1], "x": grid.to_world(col, 0)[0]}
    array = xr.DataArray(values.astype(np.float32), coords, attrs={"units": "degC"})
    return array.rio.write_crs(grid.crs)
