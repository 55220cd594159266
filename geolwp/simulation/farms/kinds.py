"""Draws a farm of a named kind, with random strengths, and the flight that maps it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from geolwp.engine.passes import Product, run_pass
from geolwp.io.geotiff import BandMetadata
from geolwp.simulation.farms.farm import Colour, Farm, GroundCover, Patch
from geolwp.simulation.farms.planting import Planting
from geolwp.simulation.flight import SIMULATED, Flight
from geolwp.simulation.reference import write_reference

Random = np.random.Generator
# A form, then the range of: row spacing, canopy width as a share of it, plant spacing, height,
# and thermal pixels across a canopy.
CROPS = {
    "cotton": ("rows", (0.76, 1.02), (0.5, 0.7), (0.3, 0.6), (0.5, 1.0), (6, 9)),
    "vines": ("rows", (2.0, 3.3), (0.28, 0.42), (1.0, 1.8), (1.5, 2.1), (6, 9)),
    "trees": ("trees", (4.5, 7.0), (0.5, 0.7), (4.0, 6.0), (2.8, 4.5), (12, 24)),
    "closed": ("closed", (0.2, 0.2), (5.0, 5.0), (0.2, 0.2), (0.6, 0.9), (5, 10)),
}
_SOILS = ((186, 164, 136), (150, 112, 84), (112, 98, 86), (200, 190, 170), (172, 118, 80))
_LEAVES = ((62, 112, 52), (84, 128, 56), (52, 92, 56), (92, 118, 84))


def draw_flight(crop: str, *conditions: str, seed: int) -> Flight:
    """A faultless flight over one of `CROPS`, under any of `CONDITIONS`."""
    random = np.random.default_rng([seed, *" ".join((crop, *conditions)).encode()])
    form: Any
    form, *ranges = CROPS[crop]
    spacing, share, plant_spacing, height, across = (
        random.uniform(*each) for each in np.array(ranges)
    )
    planting = Planting(
        form=form,
        spacing=spacing,
        width=min(share * spacing, 0.9 * plant_spacing) if form == "trees" else share * spacing,
        plant_spacing=plant_spacing,
        height=height,
        angle=random.uniform(0, 180),
        missing=random.uniform(1.7, 2.6),
        raggedness=random.uniform(0.03, 0.08),
    )
    side = {"cotton": 6, "trees": 14}.get(crop, 9)
    farm = Farm(
        seed=seed,
        width=6.0 * side,
        height=6.0 * (side - 1),
        margin=random.choice([0.0, 6.0]),
        planting=planting,
        moisture=random.uniform(19, 26),
        moisture_trend=(random.uniform(-9, 9), random.uniform(-9, 9)),
        soil_above_air=random.uniform(11, 21),
        soil_colour=_one_of(_SOILS, random),
        leaf_colour=_one_of(_LEAVES, random),
        leaf_spread=random.uniform(0.2, 0.6),
        sun_azimuth=random.uniform(140, 230),
        sun_elevation=random.uniform(68, 84),
        shade_above_air=random.uniform(3, 7),
    )
    blur, noise = random.uniform(0.5, 0.9), random.uniform(0.05, 0.25)
    flight = Flight(farm, pixel=round(planting.width / across, 3), blur=blur, noise=noise)
    for name in conditions:
        changes = CONDITIONS[name](farm, random)
        pixel, finer = changes.pop("pixel", flight.pixel), changes.pop("resampling", 1)
        farm = replace(farm, **changes)
        flight = replace(
            flight, field=farm, pixel=round(pixel / finer, 3), blur=flight.blur * finer
        )
    return flight


def write_mosaics(flight: Flight, folder: Path, *names: str) -> dict[str, Path]:
    """The thermal mosaic, and a `reference` or `surface` if named, as `run` takes them."""
    paths = {name: folder / f"{name}.tif" for name in ("thermal", *names)}
    run_pass("Simulating the thermal mosaic", [(flight.thermal(), paths["thermal"])])
    farm = flight.field
    assert isinstance(farm, Farm)
    if "reference" in paths:
        pixel = min(flight.pixel / 2, farm.planting.width / 10)
        write_reference(flight, paths["reference"], pixel=pixel)
    if "surface" in paths:
        heights = Product(flight.truth(farm.elevation), BandMetadata("elevation", "m", SIMULATED))
        run_pass("Simulating the surface model", [(heights, paths["surface"])])
    return paths


def _one_of(colours: tuple[Colour, ...], random: Random) -> Colour:
    red, green, blue = colours[random.integers(len(colours))] * random.uniform(0.96, 1.04, 3)
    return red, green, blue


def _patch(farm: Farm, random: Random) -> Patch:
    """A quarter to a half of the field."""
    facing, reach = (
        random.choice([0, 90, 180, 270, random.uniform(0, 360)]),
        random.uniform(0, 0.25),
    )
    east, north = reach * np.sin(np.radians(facing)), reach * np.cos(np.radians(facing))
    return Patch(through=(farm.width * (0.5 + east), farm.height * (0.5 + north)), facing=facing)


def _with_cover(farm: Farm, **cover: Any) -> dict[str, Any]:
    return {"ground_covers": (*farm.ground_covers, GroundCover(**cover))}


def _alley(farm: Farm, share: float) -> dict[str, float]:
    spacing = farm.planting.spacing
    return {"offset": spacing / 2, "width": share * (spacing - farm.planting.width)}


def _pivot(farm: Farm, random: Random) -> dict[str, Any]:
    centre = farm.width * random.uniform(-0.6, 0.5), farm.height * random.uniform(-0.6, 0.5)
    return {"planting": replace(farm.planting, pivot=centre)}


def _two_blocks(farm: Farm, random: Random) -> dict[str, Any]:
    second = farm.width * random.uniform(0.35, 0.65), farm.planting.angle + random.uniform(30, 90)
    return {"planting": replace(farm.planting, second_block=second)}


def _dry_block(farm: Farm, random: Random) -> dict[str, Any]:
    return {
        "dry_block": _patch(farm, random),
        "moisture": random.uniform(25, 29),
        "soil_above_air": random.uniform(5, 12),
    }


def _well_watered(farm: Farm, random: Random) -> dict[str, Any]:
    """No stress anywhere, so the crop is nearly as even as water."""
    moisture, soil = random.uniform(27, 31), random.uniform(8, 18)
    return {"moisture": moisture, "moisture_trend": (0.0, 0.0), "soil_above_air": soil}


def _fallow(farm: Farm, random: Random) -> dict[str, Any]:
    return {"fallow": _patch(farm, random), "fallow_above_air": random.uniform(1, 8)}


def _flooded(farm: Farm, random: Random) -> dict[str, Any]:
    water = {"above_air": random.uniform(-8, -4), "colour": (84, 82, 74), "texture": 0.03}
    strip = _alley(farm, random.uniform(0.6, 1.2))
    return _with_cover(farm, name="water", **water, **strip) | {"moisture": random.uniform(15, 20)}


def _drip_strip(farm: Farm, random: Random) -> dict[str, Any]:
    width = farm.planting.spacing * random.uniform(0.18, 0.3)
    wet = {"above_air": random.uniform(-5, -2), "colour": np.multiply(farm.soil_colour, 0.55)}
    strip = {"offset": (farm.planting.width + width) * random.uniform(0.35, 0.5), "width": width}
    cover = _with_cover(farm, name="wet soil", texture=0.05, **wet, **strip)
    return cover | {"moisture": random.uniform(15, 20)}


def _long_shade(farm: Farm, random: Random) -> dict[str, Any]:
    """Cool shadows fall across the alleys, beside plants from well watered to dry."""
    planting = farm.planting
    length = (planting.spacing - planting.width) * random.uniform(0.3, 0.6)
    return {
        "sun_azimuth": 90 + (planting.angle + random.uniform(-30, 30)) % 180,  # never northern
        "sun_elevation": np.degrees(np.arctan2(planting.height, length)),
        "shade_above_air": random.uniform(-4, -1),
        "moisture": 21.0,
        "moisture_trend": (random.choice([-16, 16]), random.uniform(-4, 4)),
    }


def _sunlit_side(farm: Farm, random: Random) -> dict[str, Any]:
    """One flank is warmer, and the shade beside the other is about as cool as the leaves."""
    return {
        "sunlit_side": random.uniform(1, 2.5),
        "sun_elevation": random.uniform(62, 78),
        "shade_above_air": random.uniform(0, 4),
    }


def _green(random: Random) -> dict[str, Any]:
    colour = _one_of(((88, 138, 58), (104, 140, 70), (70, 120, 56)), random)
    return {"above_air": random.uniform(-5, -2), "colour": colour, "texture": 0.1, "height": 0.15}


def _grass_alleys(farm: Farm, random: Random) -> dict[str, Any]:
    strip = _alley(farm, random.uniform(0.55, 0.9))
    cover = _with_cover(farm, name="grass", **_green(random), **strip)
    return cover | {"moisture": random.uniform(15, 21)}


def _weeds(farm: Farm, random: Random) -> dict[str, Any]:
    cover = _with_cover(farm, name="weeds", rarity=random.uniform(0.5, 1.2), **_green(random))
    return cover | {"moisture": random.uniform(15, 21)}


def _mulch(farm: Farm, random: Random) -> dict[str, Any]:
    """Silver film under the rows mirrors the cold sky."""
    planting = farm.planting
    width = planting.width + (planting.spacing - planting.width) * random.uniform(0.4, 0.7)
    film = {"above_air": random.uniform(-16, -6), "colour": (208, 212, 220), "texture": 0.06}
    return _with_cover(farm, name="film", width=width, **film)


def _narrow_rows(farm: Farm, random: Random) -> dict[str, Any]:
    planting = replace(farm.planting, width=farm.planting.spacing * random.uniform(0.25, 0.42))
    return {"planting": planting, "pixel": round(planting.width / random.uniform(1.9, 2.5), 3)}


def _high_flight(farm: Farm, random: Random) -> dict[str, Any]:
    """Between rows that no pixel resolves and those that many do."""
    across = random.uniform(5, 12) if farm.planting.form == "trees" else random.uniform(2.5, 6)
    return {"pixel": round(farm.planting.width / across, 3)}


# Each gives the changes to a farm.
CONDITIONS: dict[str, Callable[[Farm, Random], dict[str, Any]]] = {
    "pivot": _pivot,
    "two blocks": _two_blocks,
    "dry block": _dry_block,
    "well watered": _well_watered,
    "uneven leaves": lambda farm, random: {"leaf_spread": random.uniform(1.0, 1.8)},
    "fallow": _fallow,
    "flooded": _flooded,
    "drip strip": _drip_strip,
    "shade": _long_shade,
    "sunlit side": _sunlit_side,
    "grass alleys": _grass_alleys,
    "weeds": _weeds,
    "mulch": _mulch,
    "narrow rows": _narrow_rows,
    "high flight": _high_flight,
    "oversampled": lambda farm, random: {"resampling": random.uniform(1.5, 2.5)},
    "cloud": lambda farm, random: {"cloud": _patch(farm, random)},
}
