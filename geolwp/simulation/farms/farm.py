"""A simulated farm: any planting, with the things around it that pass for crop or hide it.

Nothing here assumes that the crop is the coolest or the greenest thing in view.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from geolwp.simulation import crop
from geolwp.simulation.farms.planting import Planting
from geolwp.simulation.field import Field, planes

Colour = tuple[float, float, float]
_SKYLIGHT = (0.33, 0.36, 0.44)
_HEADLAND = 1.5  # metres on each side of the line between two blocks


@dataclass(frozen=True, kw_only=True)
class Patch:
    """The ground beyond a straight line."""

    through: tuple[float, float]
    facing: float  # degrees east of north

    def depth(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        angle = np.radians(self.facing)
        return (x - self.through[0]) * np.sin(angle) + (y - self.through[1]) * np.cos(angle)


@dataclass(frozen=True, kw_only=True)
class GroundCover:
    """Water, wet soil, film or other plants: a strip in every alley, or patches."""

    name: str
    above_air: float  # °C
    colour: Colour
    texture: float  # of its colour, as a share
    offset: float = 0.0  # of the strip's middle from the row's, in metres
    width: float = 0.0  # of the strip; with none, it lies in patches
    rarity: float = 1.0  # of the patches, in standard deviations
    height: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Farm(Field):
    planting: Planting
    moisture: float = 22.0  # mean, % by volume
    moisture_trend: tuple[float, float] = (0.0, 0.0)  # from edge to edge, eastward and northward
    soil_above_air: float = 14.0  # °C
    soil_colour: Colour = (186, 164, 136)
    leaf_colour: Colour = (62, 112, 52)
    leaf_spread: float = 0.3  # °C between sunlit and shaded leaves, as a standard deviation
    sunlit_side: float = 0.0  # °C from a plant's shaded flank to its sunlit one
    sun_azimuth: float = 200.0
    sun_elevation: float = 70.0
    shade_above_air: float = 4.0
    ground_covers: tuple[GroundCover, ...] = ()
    dry_block: Patch | None = None  # behind a closed valve
    fallow: Patch | None = None
    fallow_above_air: float = 12.0
    cloud: Patch | None = None

    @property
    def targets(self) -> list[tuple[float, float, float]]:
        return []

    def soil_moisture(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        east, north = self.moisture_trend
        moisture = self.moisture + east * (x / self.width - 0.5) + north * (y / self.height - 0.5)
        moisture = moisture + 1.2 * self.noise.smooth("moisture", x, y, 9.0)
        if self.dry_block is not None:
            dry = _share(self.dry_block.depth(x, y), 0.6)
            moisture = moisture + dry * (crop.DRIEST + 1.5 - moisture)
        return moisture.clip(crop.DRIEST + 1, crop.WETTEST - 1)

    def inside_plot(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        inside = super().inside_plot(x, y) + (0.0 if self.margin else 10.0)
        if self.fallow is not None:
            inside = np.minimum(inside, -self.fallow.depth(x, y))
        if self.planting.second_block is not None:
            inside = np.minimum(inside, np.abs(x - self.planting.second_block[0]) - _HEADLAND)
        return inside

    def inside_canopy(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.minimum(self.planting.inside(x, y, self.noise), self.inside_plot(x, y))

    def under_cloud(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if self.cloud is None:
            return np.zeros(x.shape, np.float32)
        return _share(self.cloud.depth(x, y) + 2 * self.noise.smooth("cloud", x, y, 12.0), 3.0)

    def surface_temp(self, x: np.ndarray, y: np.ndarray, pixel: float) -> np.ndarray:
        # Four looks in each pixel, mixed as radiance, since rows may be two pixels wide.
        steps = (-pixel / 4, pixel / 4)
        looks = [self._radiance(x + dx, y + dy, pixel / 2) for dx in steps for dy in steps]
        return np.mean(looks, axis=0) ** 0.25 - 273.15

    def colours(self, x: np.ndarray, y: np.ndarray, pixel: float) -> np.ndarray:
        noise, grain = self.noise, max(pixel, 0.06)
        wetness = (self.soil_moisture(x, y) - crop.DRIEST) / (crop.WETTEST - crop.DRIEST)
        seen = planes(self.soil_colour) * (1 - 0.15 * wetness * self.irrigated(x, y))
        seen *= 1 + 0.05 * noise.smooth("grit", x, y, 0.15) - 0.03 * noise.smooth("crust", x, y, 2)
        for cover in self.ground_covers:
            light = np.exp(cover.texture * noise.smooth(cover.name, x, y, grain))
            seen += self._covered(cover, x, y, pixel) * (planes(cover.colour) * light - seen)
        seen *= 1 + self._shade(x, y, pixel) * (planes(_SKYLIGHT) - 1)
        leaves = planes(self.leaf_colour) + self.stress(x, y) * planes((26, 8, 8))
        # Leaves that face the sun are both brighter and warmer.
        light = 0.16 * noise.smooth("leaf light", x, y, grain) + 0.1 * self._sunflecks(x, y)
        seen += _share(self.inside_canopy(x, y), pixel) * (leaves * np.exp(light) - seen)
        return seen * (1 + self.under_cloud(x, y) * (planes(_SKYLIGHT) + 0.12 - 1))

    def elevation(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """A surface model in metres, over gently sloping ground."""
        ground = 120 + 0.02 * x - 0.01 * y + 0.15 * self.noise.smooth("relief", x, y, 15.0)
        dome = np.clip(self.inside_canopy(x, y) / (0.2 * self.planting.width), 0, 1) ** 0.5
        heights = [cover.height * self._covered(cover, x, y, 0.2) for cover in self.ground_covers]
        tallest = reduce(np.maximum, heights, self.planting.height * dome)
        return ground + tallest + 0.03 * self.noise.smooth("matching", x, y, 0.3)

    def _radiance(self, x: np.ndarray, y: np.ndarray, pixel: float) -> np.ndarray:
        noise, air = self.noise, self.weather.air_temp
        dryness = (crop.WETTEST - self.soil_moisture(x, y)) / (crop.WETTEST - crop.DRIEST)
        ground = air + self.soil_above_air + 4 * (dryness - 1) * self.irrigated(x, y)
        if self.fallow is not None:
            ground += _share(self.fallow.depth(x, y), 1.0) * (air + self.fallow_above_air - ground)
        ground += 0.7 * noise.smooth("clods", x, y, 0.3) + 0.8 * noise.smooth("crust", x, y, 2)
        for cover in self.ground_covers:
            own = air + cover.above_air + 0.4 * noise.smooth(cover.name + " heat", x, y, 0.8)
            ground += self._covered(cover, x, y, pixel) * (own - ground)
        shaded = air + self.shade_above_air + 0.5 * noise.smooth("shade", x, y, 0.5)
        ground += self._shade(x, y, pixel) * np.minimum(shaded - ground, -1)
        leaves = self.canopy_temp(x, y) + self.leaf_spread * self._sunflecks(x, y)
        if self.sunlit_side:
            leaves += self.sunlit_side * self._facing_the_sun(x, y) / 2
        cloud = self.under_cloud(x, y)
        ground, leaves = ground - 0.3 * cloud * np.maximum(ground - air, 0), leaves - 3 * cloud
        share = _share(self.inside_canopy(x, y), pixel)
        return share * (leaves + 273.15) ** 4 + (1 - share) * (ground + 273.15) ** 4

    def _sunflecks(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.noise.smooth("sunflecks", x, y, min(0.35 * self.planting.width, 0.4))

    def _facing_the_sun(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """From −1 on a plant's shaded edge to 1 on its sunlit one."""
        east, north = 0.3 * self.planting.width * self._to_the_sun
        behind, ahead = (self.inside_canopy(x + n * east, y + n * north) for n in (-1, 1))
        return np.clip((behind - ahead) / (0.6 * self.planting.width), -1, 1)

    @property
    def _to_the_sun(self) -> np.ndarray:
        """East and north."""
        angle = np.radians(self.sun_azimuth)
        return np.array([np.sin(angle), np.cos(angle)])

    def _shade(self, x: np.ndarray, y: np.ndarray, pixel: float) -> np.ndarray:
        """The share of the ground that a plant hides from the sun."""
        length = self.planting.height / np.tan(np.radians(self.sun_elevation))
        east, north = self._to_the_sun
        steps = np.linspace(0, length, int(np.ceil(2 * length / self.planting.width)) + 1)[1:]
        inside = (self.inside_canopy(x + step * east, y + step * north) for step in steps)
        return _share(reduce(np.maximum, inside), pixel)

    def _covered(
        self, cover: GroundCover, x: np.ndarray, y: np.ndarray, pixel: float
    ) -> np.ndarray:
        if cover.width:
            period = self.planting.spacing
            off = (self.planting.off_row(x, y) - cover.offset + period / 2) % period - period / 2
            wander = (0.12 if cover.height else 0.04) * self.noise.smooth("wander", x, y, 0.7)
            inside = cover.width * (0.5 + wander) - np.abs(off)
        else:
            patches = self.noise.smooth(cover.name + " patches", x, y, 3.5) - cover.rarity
            inside = 0.8 * patches + 0.15 * self.noise.smooth("tufts", x, y, 0.3)
        return _share(np.minimum(inside, self.inside_plot(x, y)), pixel)


def _share(inside: np.ndarray, pixel: float) -> np.ndarray:
    return np.clip(inside / pixel + 0.5, 0, 1)
