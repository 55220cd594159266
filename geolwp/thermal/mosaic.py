"""A thermal mosaic in °C, with the record of what has been done to it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from geolwp.compiled import compiled_in_place
from geolwp.engine.layers import Layer, Windowed
from geolwp.engine.passes import Product
from geolwp.engine.spill import Spill
from geolwp.io.geotiff import BandMetadata
from geolwp.io.grid import Grid, Window
from geolwp.io.temperatures import Unit, find_temperatures
from geolwp.meteo.conditions import Conditions, constants_in
from geolwp.thermal.frames.single import open_thermal
from geolwp.thermal.options import EncodingSettings
from geolwp.thermal.treatment import Treatment
from geolwp.tooling.parameters import RasterLike

_STEPS = 256  # a degree
_FREEZING = 64 * _STEPS  # as a level of the scratch file. Level 0 is no data


class Unaligned(NamedTuple):
    """A mosaic as it was before this run aligned it."""

    temperature: Layer
    place: Callable[..., tuple[np.ndarray, np.ndarray]]  # where its columns and rows went


@dataclass(frozen=True)
class Mosaic:
    name: str
    temperature: Layer
    encoding: str  # how the stored values were read
    treatment: Treatment = field(default_factory=Treatment)
    remarks: Mapping[str, Any] = field(default_factory=dict)  # for people; never read back
    origin: RasterLike | None = field(default=None, compare=False, repr=False)
    scratch: Spill | None = field(default=None, compare=False, repr=False)  # the last one kept
    unaligned: Unaligned | None = field(default=None, compare=False, repr=False)

    @property
    def grid(self) -> Grid:
        return self.temperature.grid

    @property
    def tags(self) -> dict[str, Any]:
        return {"encoding": self.encoding, **self.remarks, **self.treatment.tags()}

    def is_band_of(self, raster: RasterLike | None) -> bool:
        """Whether it comes from this very stack, whose bands then need no alignment."""
        if isinstance(raster, str | os.PathLike) and isinstance(self.origin, str | os.PathLike):
            return Path(raster).resolve() == Path(self.origin).resolve()
        return raster is not None and raster is self.origin

    def after(
        self, temperature: Layer, *, remarks: Mapping[str, Any] | None = None, **step: Any
    ) -> "Mosaic":
        """The mosaic that a step leaves. `step` gives the fields of `Treatment` that it changes."""
        return replace(
            self,
            temperature=temperature,
            treatment=replace(self.treatment, **step),
            remarks={**self.remarks, **(remarks or {})},
        )

    def kept(self, *, alone: bool = False) -> "Mosaic":
        """Computed once for all the passes that follow, and rounded as by `round_celsius`.

        `alone` gives up the copy that an earlier step kept, where no pass will read that again.
        """
        if isinstance(self.temperature, _Kept):
            return self
        kept = _Kept(self.temperature)
        if alone and self.scratch and kept.levels.is_filled:
            self.scratch.release()
        return replace(self, temperature=kept, scratch=kept.levels)

    def product(self, name: str = "temperature") -> Product:
        return Product(self.temperature, BandMetadata(name, "degC", self.tags))


def open_mosaic(
    thermal: RasterLike,
    band: int | None = None,
    unit: Unit = "auto",
    scale: float | None = None,
    offset: float | None = None,
    air_temp: float | None = None,
) -> Mosaic:
    source = open_thermal(thermal)
    found = find_temperatures(
        source, band=band, unit=unit, scale=scale, offset=offset, air_temp=air_temp
    )
    treatment = Treatment.read(source.tags)
    return Mosaic(
        source.name, Windowed(source.grid, found.read), found.encoding, treatment, origin=thermal
    )


def mosaic_of(
    thermal: RasterLike, settings: EncodingSettings, conditions: Conditions | None = None
) -> Mosaic:
    """The air temperature among `conditions` checks an encoding that is told by its range."""
    air_temp = constants_in(conditions or {}).get("air_temp")
    return open_mosaic(
        thermal, settings.band, settings.unit, settings.scale, settings.offset, air_temp
    )


def signature_of(reference: Grid) -> str:
    """Tells one reference mosaic from another, whatever its file is called."""
    corner = reference.transform
    return f"{reference.width} by {reference.height} pixels from {corner.c:.9g}, {corner.f:.9g}"


def round_celsius(celsius: np.ndarray) -> np.ndarray:
    """To steps far finer than any camera's noise, which halves the file."""
    return np.rint(celsius * _STEPS) / _STEPS


class _Kept(Layer):
    def __init__(self, celsius: Layer) -> None:
        super().__init__(celsius.grid)

        def levels(window: Window) -> np.ndarray:
            out = np.empty((1, *window.shape), np.uint16)
            _to_levels(celsius.read(window).ravel(), out.ravel())
            return out

        self.levels = Spill(levels).filled(self.grid.window, "Reading the mosaic")

    def _compute(self, window: Window) -> np.ndarray:
        out = np.empty(window.shape, np.float32)
        _to_celsius(self.levels.read(window).ravel(), out.ravel())
        return out


@compiled_in_place
def _to_levels(celsius: np.ndarray, levels: np.ndarray) -> None:
    for n in range(len(celsius)):
        level = np.rint(celsius[n] * np.float32(_STEPS)) + np.float32(_FREEZING)
        levels[n] = np.int32(level if (level > 0) & (level < 65536) else np.float32(0))


@compiled_in_place
def _to_celsius(levels: np.ndarray, celsius: np.ndarray) -> None:
    for n in range(len(levels)):
        above = np.float32(levels[n]) - np.float32(_FREEZING)
        celsius[n] = above / np.float32(_STEPS) if levels[n] else np.float32(np.nan)
