"""From a raw mosaic to trustworthy canopy temperatures, alike for training and for mapping."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from geolwp.errors import EvidenceError, OptionError
from geolwp.io.grid import Grid
from geolwp.thermal.calibration.correction import (
    CalibrationFacts,
    calibrate_mosaic,
    wants_calibration,
)
from geolwp.thermal.calibration.drift import unknown_gradient
from geolwp.thermal.calibration.options import CalibrationSettings
from geolwp.thermal.canopy.mask import CanopyMask, find_canopy
from geolwp.thermal.canopy.options import Canopy, EvidenceSettings, FieldSettings
from geolwp.thermal.destriping.options import StripeSettings
from geolwp.thermal.destriping.removal import StripeFacts, remove_stripes
from geolwp.thermal.destriping.sketch import Sketch
from geolwp.thermal.mosaic import Mosaic, Unaligned
from geolwp.thermal.options import EncodingSettings
from geolwp.tooling.parameters import Settings, TableLike

if TYPE_CHECKING:
    from geolwp.thermal.alignment.aligning import Alignment
    from geolwp.thermal.alignment.reference import Reference

_AROUND_TARGETS = 0.75  # metres; a target is larger than the part of it that is read


@dataclass(frozen=True, kw_only=True)
class FlightSettings(Settings):
    field: FieldSettings = FieldSettings()
    destriping: StripeSettings = StripeSettings()
    evidence: EvidenceSettings = EvidenceSettings()
    calibration: CalibrationSettings = CalibrationSettings()
    encoding: EncodingSettings = EncodingSettings()
    canopy: Canopy = None


@dataclass(frozen=True)
class Flight:
    cover: CanopyMask
    alignment: "Alignment | None"
    calibration: CalibrationFacts | None
    stripes: StripeFacts | None = None  # None if none were looked for
    sketch: Sketch | None = None
    reference: "Reference | None" = None


def prepare_flight(
    mosaic: Mosaic,
    settings: FlightSettings,
    leave_out: Sequence[TableLike] = (),
    weather: Mapping[str, Any] | None = None,
    on_reference: "Callable[[Reference], object]" = lambda _: None,
) -> Flight:
    """Destripe while the stripes are straight. Align before calibrating, since targets and
    boundaries are surveyed on the ground.

    `on_reference` is called when the steps have asked for their summaries, and none is made yet.
    """
    evidence = settings.evidence
    finds_canopy = settings.canopy is None and not (
        settings.field.mixed_pixels or mosaic.treatment.soil_removal
    )
    aligns = _wants_alignment(mosaic, evidence)
    if reference := _opened(mosaic, evidence, aligns, finds_canopy):
        on_reference(reference)
    if aligns:
        mosaic = mosaic.kept()  # for the stripes, the tie points and the resampling
    if not mosaic.grid.is_frame:
        mosaic = mosaic.after(mosaic.temperature, gradient=unknown_gradient(mosaic))
    stripes = sketch = None
    if mosaic.treatment.may_have_stripes and settings.destriping.destripe:
        mosaic, stripes, sketch = remove_stripes(mosaic, settings.destriping.stripes)
    alignment = None
    if reference and aligns:
        mosaic = mosaic.kept(alone=True)  # again, if it had stripes
        alignment = _aligned(mosaic, reference, evidence, finds_canopy)
        if alignment:
            before = Unaligned(mosaic.temperature, alignment.place)
            mosaic = replace(alignment.mosaic, unaligned=before)
    if reference and not reference.covers(mosaic.grid):  # it was far out of place
        reference = _opened(mosaic, evidence, False, finds_canopy)
    facts = targets = None
    if wants_calibration(settings.calibration):
        calibration = calibrate_mosaic(mosaic, settings.calibration)
        mosaic, facts = calibration.mosaic, calibration.facts
        targets = _widened(calibration.shapes, mosaic.grid)
    cover = find_canopy(
        mosaic,
        settings.canopy,
        settings.field,
        evidence,
        leave_out=leave_out,
        targets=targets,
        weather=weather,
        reference=reference,
    )
    return Flight(cover, alignment, facts, stripes, sketch, reference)


def _wants_alignment(mosaic: Mosaic, settings: EvidenceSettings) -> bool:
    if not settings.rasters and settings.alignment.control_points is not None:
        raise OptionError(
            "Control points tie the mosaic to a reference. Give one with --reference."
        )
    reference = settings.reference
    return not (reference is None or settings.aligned or mosaic.is_band_of(reference))


def _opened(
    mosaic: Mosaic, settings: EvidenceSettings, aligns: bool, finds_canopy: bool
) -> "Reference | None":
    """The reference, which has been told what the steps will need of it."""
    if settings.reference is None:
        return None
    from geolwp.thermal.alignment.limits import paired
    from geolwp.thermal.alignment.reference import Reference
    from geolwp.thermal.canopy.reference.vegetation import vegetation_of

    reference, grid = Reference(settings.reference, mosaic.grid), mosaic.grid
    if aligns:
        paired(mosaic, reference, settings.alignment)
    # A frame's pixel size follows from its alignment.
    if finds_canopy and reference.region and not (grid.is_frame or reference.source.grid.is_frame):
        vegetation_of(reference, grid, settings.bands)
    return reference


def _aligned(
    mosaic: Mosaic, reference: "Reference", settings: EvidenceSettings, is_checked_later: bool
) -> "Alignment | None":
    from geolwp.thermal.alignment.aligning import align_mosaic

    try:
        return align_mosaic(mosaic, reference, settings.alignment)
    except EvidenceError:
        # A closed crop has nothing to match. The canopy step stops if the two are out of place.
        if is_checked_later:
            return None
        raise


def _widened(shapes: np.ndarray, grid: Grid) -> np.ndarray:
    units_a_metre = math.sqrt(abs(grid.transform.determinant) / grid.pixel_area)
    reach = 0 if grid.is_frame else _AROUND_TARGETS * units_a_metre
    return np.array([shape.buffer(reach) for shape in shapes])
