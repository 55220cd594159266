"""Settles which pixels of a mosaic are canopy, from whatever evidence there is."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from geolwp.compiled import compiled
from geolwp.engine.layers import Derived, Layer, with_gaps_of
from geolwp.engine.passes import Accumulator, Product, reread, run_pass
from geolwp.engine.statistics import Histogram
from geolwp.errors import EvidenceError, OptionError
from geolwp.feedback import note, warn
from geolwp.io.arrays import Saved
from geolwp.io.geotiff import BandMetadata, Category
from geolwp.io.rasters import open_raster
from geolwp.io.source import Source
from geolwp.io.temperatures import COLDEST, HOTTEST
from geolwp.report import colours
from geolwp.thermal.canopy.field import crop_points_on, keep_where_one, within_field
from geolwp.thermal.canopy.field import require_canopy as require_canopy
from geolwp.thermal.canopy.finding import MIXED, MOST_WARMING, PURE, UNEVEN, UNJUDGED, Finding
from geolwp.thermal.canopy.given_mask import NOT_JUDGED, announce_gaps, read_mask, read_unjudged
from geolwp.thermal.canopy.options import EvidenceSettings, FieldSettings
from geolwp.thermal.mosaic import Mosaic
from geolwp.thermal.treatment import Treatment
from geolwp.tooling.parameters import TableLike
from geolwp.tooling.paths import VECTOR_SUFFIXES, file_of
from geolwp.tooling.scope import placement, scratch_folder

if TYPE_CHECKING:
    from geolwp.thermal.alignment.reference import Reference

# Values of the `soil_removal` tag. Others name the rasters that showed the plants.
BY_THERMAL, NOT_REMOVED = "thermal edges", "none (mixed pixels)"
BY_MASK, BY_POLYGONS = "given mask", "given polygons"

_NO_EVIDENCE = EvidenceSettings()
_CATEGORIES = (
    Category(0, "Other", "#d9c9a3"),
    Category(1, "Canopy", "#1b7837"),
    Category(NOT_JUDGED, "Not judged", colours.NOT_JUDGED),
)
_OF_THE_CANOPY = ("leaf_spread", "whole_surface", "row_spacing", "row_direction", "plant_spacing")

_SHARE_STEPS = 60  # a scratch file's byte holds a class, and the share in this many steps


@dataclass(frozen=True)
class CanopyMask:
    """A mosaic, and where its plants are. The layers hold 1 or 0, and NaN for no data."""

    mosaic: Mosaic  # with unmixed temperatures on the pure pixels, where there are any
    pure: Layer  # pixels that give the canopy's temperature
    plants: Layer  # and the mixed pixels within the plants' outlines
    unjudged: Layer  # ground that may be crop or not
    area: Layer  # the crop's share of each pixel, 0 to 1
    treatment: Treatment  # of the canopy's temperatures
    found: Finding | None = None  # until it is stored: its layers are costly to compute

    @property
    def soil_removal(self) -> str:
        return self.treatment.soil_removal or NOT_REMOVED

    @property
    def row_spacing(self) -> float | None:
        return self.treatment.row_spacing

    @cached_property
    def kinds(self) -> Layer:
        """As the mask's file holds them: 0 other, 1 canopy, 2 not judged."""
        return Derived(lambda pure, doubted: pure + NOT_JUDGED * doubted, self.pure, self.unjudged)

    def product(self) -> Product:
        tags = self.clipped().tags
        return Product(self.kinds, BandMetadata("canopy", tags=tags, categories=_CATEGORIES))

    def clipped(self) -> Mosaic:
        """The canopy's temperatures, with no data elsewhere."""
        layer = Derived(keep_where_one, self.mosaic.temperature, self.pure)
        return replace(self.mosaic, temperature=layer, treatment=self.treatment)

    def judged(self) -> Mosaic:
        """The temperatures of canopy and soil, without those outside the field or the evidence."""
        return self.mosaic.after(with_gaps_of(self.mosaic.temperature, self.pure))

    def extent(self) -> dict[str, Layer]:
        """The best layer to measure cover by, as `plants` or `pure`. Empty if soil is not shown."""
        if self.soil_removal == NOT_REMOVED or self.mosaic.treatment.soil_removal:
            return {}
        return {"pure": self.pure} if self.plants is self.pure else {"plants": self.plants}

    def stored(self) -> "CanopyMask":
        """The same cover, made cheap to read in more than one pass."""
        return self.saved([], [])[0] if self.found and placement().has_scratch else self

    def saved(
        self, outputs: list[tuple[Product, Path]], accumulators: list[Accumulator]
    ) -> tuple["CanopyMask", list[Saved]]:
        """Like `stored`, in a pass that also serves other outputs and accumulators."""
        if self.found is None or not placement().has_scratch:
            return self, run_pass("Finding the canopy", outputs, accumulators)
        classes, share, folder = self.found.classes, self.found.share, scratch_folder()
        if share is not None:
            classes = Derived(_packed, classes, share)
        every = [*outputs, (Product(classes, self.product().metadata), folder / "cover.tif")]
        mosaic, written = self.mosaic, [product.layer for product, _ in outputs]
        if self.found.estimate is not None and mosaic.temperature not in written:
            every.append((mosaic.product(), folder / "unmixed.tif"))
        saved = run_pass("Finding the canopy", every, accumulators)
        for (product, _), file in zip(every, saved, strict=True):
            if product.layer is self.mosaic.temperature:
                mosaic = mosaic.after(reread(file))
        classes = reread(saved[len(outputs)])
        if share is not None:
            share = Derived(lambda byte: np.floor(byte / 4) / _SHARE_STEPS, classes)
            classes = Derived(lambda byte: byte - 4 * np.floor(byte / 4), classes)
        return _of_classes(mosaic, classes, share, self.treatment), saved[: len(outputs)]


def find_canopy(
    mosaic: Mosaic,
    canopy: Any,
    settings: FieldSettings,
    evidence: EvidenceSettings = _NO_EVIDENCE,
    *,
    leave_out: Sequence[TableLike] = (),
    targets: np.ndarray | None = None,
    weather: Mapping[str, Any] | None = None,
    reference: "Reference | None" = None,
) -> CanopyMask:
    """Find the crop in a mosaic, unless `canopy` already gives it as a mask or as polygons.

    `leave_out` has layers of polygons that are no crop, such as wet and dry reference surfaces.
    `targets` has further such shapes, in the mosaic's CRS. `weather` holds the flight's
    conditions, which limit how warm and how cool leaves can be. `reference` is the evidence's,
    if an earlier step has opened it.
    """
    if settings.mixed_pixels and canopy is not None:
        raise OptionError("--mixed-pixels keeps the soil that --canopy removes. Give one of them.")
    if canopy is not None and evidence.surface is not None:
        note("The canopy is given, so the surface model is not used.")
    known = mosaic.treatment.soil_removal or (NOT_REMOVED if settings.mixed_pixels else None)
    if canopy is None and known is None and evidence.rasters:
        # Several passes follow, and an aligned mosaic would be resampled for each.
        mosaic = mosaic.kept(alone=True)
    field = within_field(mosaic, settings, leave_out, targets)
    if canopy is not None and not is_vector(canopy):
        cover = _given(mosaic, field, open_raster(canopy).with_data())
    elif canopy is None and known is not None:
        mask = Derived(lambda celsius: 1 + 0 * celsius, field.temperature)
        treatment = replace(mosaic.treatment, soil_removal=known)
        cover = CanopyMask(mosaic, mask, mask, Derived(lambda one: 0 * one, mask), mask, treatment)
        if known != NOT_REMOVED:
            note("The mosaic is already clipped to the canopy, so every pixel with data is used.")
    else:
        found = _find(field, canopy, settings, evidence, weather or {}, reference)
        cover = _of_finding(mosaic, *found)
    if cover.soil_removal == NOT_REMOVED:
        warn("Mixed pixels: no soil was removed, so thin cover will look like stress.")
    return cover


def temperature_histogram(mosaic: Mosaic) -> Histogram:
    return Histogram(mosaic.temperature, COLDEST, HOTTEST, 1 / 256)


def is_vector(canopy: Any) -> bool:
    if not isinstance(canopy, str | os.PathLike):
        return hasattr(canopy, "columns")
    return file_of(canopy).suffix.lower() in VECTOR_SUFFIXES


def _find(
    mosaic: Mosaic,
    polygons: Any,
    field: FieldSettings,
    settings: EvidenceSettings,
    weather: Mapping[str, Any],
    reference: "Reference | None",
) -> tuple[Finding, str]:
    from geolwp.thermal.canopy.heat.clues import Clues  # spares OpenCV's import
    from geolwp.thermal.canopy.heat.finding import find_by_heat
    from geolwp.thermal.canopy.pattern.finding import pixel_size_of
    from geolwp.thermal.canopy.reference import evidence

    is_unmixed = abs(mosaic.treatment.unmixed_by or 0) > MOST_WARMING
    if is_unmixed and (polygons is not None or settings.rasters):
        raise OptionError(
            f"The canopy in {mosaic.name} is already unmixed, and would lose the ground's part "
            "twice. Give the canopy.tif that was written with it as --canopy, or use the original "
            "mosaic."
        )
    grid = mosaic.grid
    pixel = math.sqrt(math.prod(pixel_size_of(grid)))
    if grid.crs is None:
        warn(f"The mosaic has no CRS. Its pixels were taken to be {pixel:.3g} m wide.")
    if polygons is not None:
        return evidence.classes_from_polygons(mosaic, polygons, pixel), BY_POLYGONS
    points = crop_points_on(grid, field.crop_points)
    if rasters := settings.rasters:
        found = evidence.classes_from_rasters(mosaic, settings, pixel, points, reference)
        return found, " and ".join(rasters)
    clues = Clues(points, has_boundary=field.boundary is not None, clear_sky=field.clear_sky)
    clues = clues.in_weather(weather, bool(mosaic.treatment.calibrated))
    # Several passes follow. Each would decode the mosaic again, and take its stripes out.
    return find_by_heat(mosaic.kept().temperature, clues), BY_THERMAL


def _of_finding(mosaic: Mosaic, found: Finding, soil_removal: str) -> CanopyMask:
    warming = round(found.soil_warming, 2) if abs(found.soil_warming) > MOST_WARMING else None
    if found.estimate is not None:
        layer = Derived(_estimated, mosaic.temperature, found.estimate, found.classes)
        mosaic, warming = mosaic.after(layer, unmixed_by=round(found.soil_warming, 2)), None
    rows = found.pattern
    treatment = replace(
        mosaic.treatment,
        soil_removal=soil_removal,
        soil_warming=warming or mosaic.treatment.soil_warming,
        leaf_spread=round(found.leaf_spread, 2) if found.leaf_spread > UNEVEN else None,
        whole_surface=found.whole_surface or None,
        row_spacing=round(rows.spacing, 3) if rows else None,
        row_direction=rows.direction and round(rows.direction, 1) % 180 if rows else None,
        plant_spacing=rows.plant_spacing and round(rows.plant_spacing, 3) if rows else None,
    )
    return replace(_of_classes(mosaic, found.classes, found.share, treatment), found=found)


def _of_classes(
    mosaic: Mosaic, classes: Layer, share: Layer | None, treatment: Treatment
) -> CanopyMask:
    pure, plants, unjudged = (
        Derived(partial(_between, low=low, high=high), classes)
        for low, high in ((PURE, PURE), (MIXED, PURE), (UNJUDGED, UNJUDGED))
    )
    return CanopyMask(mosaic, pure, plants, unjudged, share or plants, treatment)


def _given(mosaic: Mosaic, field: Mosaic, source: Source) -> CanopyMask:
    made = Treatment.read(source.tags)
    if made.soil_removal and bool(made.aligned) != bool(mosaic.treatment.aligned):
        raise EvidenceError(
            f"Only one of {source.name} and {mosaic.name} was aligned, so the mask would miss the "
            "plants. Make the mask from this very mosaic."
        )
    mask = read_mask(source, mosaic.grid)
    announce_gaps(mask, field.temperature, source.name)
    if field is not mosaic:
        mask = with_gaps_of(mask, field.temperature)
    # A mask says which pixels were unmixed, but only the mosaic can hold what came of it.
    lost = (made.unmixed_by or 0) if mosaic.treatment.unmixed_by is None else 0
    warming = lost if abs(lost) > MOST_WARMING else made.soil_warming
    treatment = replace(
        mosaic.treatment,
        soil_removal=made.soil_removal or BY_MASK,
        soil_warming=warming or mosaic.treatment.soil_warming,
        **{name: getattr(made, name) for name in _OF_THE_CANOPY},
    )
    unjudged = with_gaps_of(read_unjudged(source, mosaic.grid), mask)
    return CanopyMask(mosaic, mask, mask, unjudged, mask, treatment)


def _estimated(measured: np.ndarray, estimate: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return np.where((classes == PURE) & np.isfinite(estimate), estimate, measured)


def _packed(classes: np.ndarray, share: np.ndarray) -> np.ndarray:
    return classes + 4 * np.rint(_SHARE_STEPS * np.fmin(np.fmax(share, 0), 1))


def _between(classes: np.ndarray, low: int, high: int) -> np.ndarray:
    return _ones_between(np.ascontiguousarray(classes), np.float32(low), np.float32(high))


@compiled
def _ones_between(classes: np.ndarray, low: np.float32, high: np.float32) -> np.ndarray:
    ones = np.empty(classes.shape, np.float32)
    for i in range(classes.shape[0]):
        for j in range(classes.shape[1]):
            kind = classes[i, j]
            ones[i, j] = np.float32(1) if (kind >= low) & (kind <= high) else np.float32(0) * kind
    return ones
