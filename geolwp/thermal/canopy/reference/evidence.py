"""The crop from a reference mosaic, a surface model or polygons, which say where plants are."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from geolwp.engine.layers import Derived, Layer, with_gaps_of
from geolwp.engine.resample import finer_by, require_overlap
from geolwp.engine.statistics import sample_windows
from geolwp.errors import EvidenceError
from geolwp.feedback import warn
from geolwp.io.rasters import open_raster
from geolwp.io.source import Source
from geolwp.thermal.alignment.pair import Pair
from geolwp.thermal.alignment.reference import Reference
from geolwp.thermal.canopy.doubt import doubt
from geolwp.thermal.canopy.filters import square
from geolwp.thermal.canopy.finding import PURE, Finding
from geolwp.thermal.canopy.given_mask import announce_gaps
from geolwp.thermal.canopy.options import EvidenceSettings
from geolwp.thermal.canopy.pattern.finding import find_pattern
from geolwp.thermal.canopy.polygons import WHOLE_SURFACE
from geolwp.thermal.canopy.reference.clouds import cloud_shadows
from geolwp.thermal.canopy.reference.greens.patches import foreign_patches
from geolwp.thermal.canopy.reference.greens.profiles import green_temperature
from geolwp.thermal.canopy.reference.greens.sorting import MOST_UNKNOWN, sort_green
from geolwp.thermal.canopy.reference.height import Tall, tall_plants
from geolwp.thermal.canopy.reference.lights import measure_lights
from geolwp.thermal.canopy.reference.placement import Place, placed
from geolwp.thermal.canopy.reference.points import both_readings
from geolwp.thermal.canopy.reference.shares import Shares, kept, split_for, split_grid
from geolwp.thermal.canopy.reference.unmixing import unmixed
from geolwp.thermal.canopy.reference.vegetation import vegetation_of
from geolwp.thermal.mosaic import Mosaic

_MOST_CONTRAST = 6.0  # °C over a metre; too much for sun and shade on leaves


def classes_from_rasters(
    mosaic: Mosaic,
    settings: EvidenceSettings,
    pixel: float,
    points: np.ndarray,
    reference: Reference | None = None,
) -> Finding:
    """`points` has the column and row of each point that the user put on the crop."""
    if reference is None:
        raster = settings.surface if settings.reference is None else settings.reference
        assert raster is not None
        reference = Reference(raster, mosaic.grid)
    colours = None if settings.reference is None else reference.source
    heights = None if settings.surface is None else open_raster(settings.surface)
    sources = [source for source in (colours, heights) if source]
    are_frames = mosaic.grid.is_frame and sources[0].grid.is_frame
    for source in [] if are_frames else sources:
        require_overlap(mosaic.grid, source.grid, source.name)
    split = split_for(pixel, finer_by(sources[0].grid, mosaic.grid))
    fine, green = split_grid(mosaic.grid, split), None
    if colours:
        green = vegetation_of(reference, mosaic.grid, settings.bands)
        if not (
            settings.aligned or mosaic.treatment.aligned or mosaic.is_band_of(settings.reference)
        ):
            Pair(mosaic, reference)  # asks for the colours, so that one decoding serves both
        reference.decode()
    tall, closed = (heights and _tall(heights, settings)) or (None, None)

    def shares_by(place: Place) -> Shares:
        if green is None:
            assert tall is not None
            return Shares(split, place(fine, tall))
        return Shares(split, place(fine, green.leaf), place(fine, green.shade))

    place = placed(mosaic, reference, shares_by, settings, pixel)
    shares, pattern, unknown = shares_by(place), None, []
    shares = replace(shares, crop=kept(_within(mosaic, shares), "Placing the plants"))
    if green and tall:
        shares = shares.only(kept(place(fine, tall), "Placing the heights"))
    announce_gaps(
        shares.cover(mosaic.grid), mosaic.temperature, " with ".join(s.name for s in sources)
    )
    if closed and not green:
        unknown.append(_roofs(mosaic, place(mosaic.grid, closed), shares))
    if tall:
        pattern = find_pattern(Derived(np.negative, shares.cover(mosaic.grid)))
    else:
        marks = both_readings(points, mosaic, place)
        found = sort_green(mosaic, shares.cover(mosaic.grid), pixel, marks)
        pattern, unknown = found.pattern, [found.unknown] if found.unknown else []
        if found.crop:
            shares = replace(shares.only(shares.in_parts(found.crop)), core=found.core)
    if green and not are_frames:
        lights = measure_lights(green)
        heat = green_temperature(shares.cover(mosaic.grid), mosaic.temperature, pixel)
        if clouds := cloud_shadows(lights, heat):
            warn("The reference shows the shadow of a cloud. The crop under it is not judged.")
            unknown.append(place(mosaic.grid, clouds))
        if (closed or not tall) and (patches := foreign_patches(lights, heat, pattern is None)):
            warn("Cool patches of another green than the crop's may be weeds, and are not judged.")
            unknown.append(place(mosaic.grid, patches))
    return replace(unmixed(mosaic, shares, pixel, unknown), pattern=pattern)


def classes_from_polygons(mosaic: Mosaic, polygons: Any, pixel: float) -> Finding:
    from geolwp.engine.shapes import burnt
    from geolwp.io.vectors import name_of, read_polygons  # spares geopandas' import

    layer = read_polygons(polygons, mosaic.grid)
    shapes, split = layer.geometry.to_numpy(), split_for(pixel)
    shares = Shares(split, burnt(shapes, split_grid(mosaic.grid, split)))
    found = unmixed(mosaic, shares, pixel, [])
    assert found.estimate is not None
    pure = Derived(lambda kind, t: np.where(kind == PURE, t, np.nan), found.classes, found.estimate)
    if (contrast := _typical_contrast(pure, max(2, round(0.5 / pixel)))) > _MOST_CONTRAST:
        raise EvidenceError(
            f"Temperatures within the polygons of {name_of(polygons)} differ by {contrast:.0f} °C "
            "over a metre, so they hold soil as well as plants. Give field outlines as --boundary."
        )
    is_marked = WHOLE_SURFACE in layer and (layer[WHOLE_SURFACE] == 1).any()
    return replace(found, whole_surface=bool(is_marked))


def _tall(heights: Source, settings: EvidenceSettings) -> Tall | None:
    if tall := tall_plants(heights, settings.min_height):
        return tall
    cause = (
        f"No plants stand out from the ground in {heights.name}. The crop is low or closed, or "
        "this is a terrain model"
    )
    if settings.reference is None:
        raise EvidenceError(f"{cause}: leave out --surface.")
    warn(f"{cause}, so the reference alone is used.")
    return None


def _roofs(mosaic: Mosaic, closed: Layer, shares: Shares) -> Layer:
    """Heights alone cannot tell a closed canopy from a roof. A small one is left unjudged."""
    cover = shares.cover(mosaic.grid)
    windows = sample_windows(cover, 128, 64)
    doubted, plants = (
        sum(np.nansum(each.read(w)) for w in windows)
        for each in (Derived(np.multiply, cover, closed), cover)
    )
    if doubted > MOST_UNKNOWN * plants:
        raise doubt(
            "The surface model shows something tall and unbroken, over 15 m across, which may be "
            "closed canopy or a roof. Give --reference too, or leave it out with --exclude.",
            mosaic.temperature,
            closed,
        )
    warn("Something tall and over 15 m across may be closed canopy or a roof, and is not judged.")
    return closed


def _within(mosaic: Mosaic, shares: Shares) -> Layer:
    """The plants, without those outside the field: a neighbour's rows must not decide for it."""
    return with_gaps_of(shares.crop, shares.in_parts(mosaic.temperature))


def _typical_contrast(temperature: Layer, radius: int) -> float:
    steps = [np.zeros(1)]
    for window in sample_windows(temperature, 128, 12):
        celsius = temperature.read(window)
        warmest, coolest = (
            cv2.dilate(np.fmax(each, -1e3), square(radius)) for each in (celsius, -celsius)
        )
        steps.append((warmest + coolest)[np.isfinite(celsius)])
    return float(np.median(np.concatenate(steps)))
