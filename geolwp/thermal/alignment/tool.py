"""The `align` tool."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np

from geolwp.engine.passes import run_pass
from geolwp.errors import OutputError
from geolwp.io.arrays import RasterResult
from geolwp.io.staging import staged, together
from geolwp.thermal.alignment.aligning import align_mosaic
from geolwp.thermal.alignment.facts import AlignmentFacts
from geolwp.thermal.alignment.options import (
    MAX_ROTATION,
    MAX_SCALE,
    MAX_SHIFT,
    AlignMethod,
    AlignSettings,
    ControlPoints,
    MaxRotation,
    MaxScale,
    MaxShift,
)
from geolwp.thermal.mosaic import mosaic_of
from geolwp.thermal.options import EncodingSettings, Thermal
from geolwp.tooling.declare import tool
from geolwp.tooling.parameters import Option, PathLike, Raster, RasterOut, Scheduler, VectorOut

PngOut = Annotated[PathLike | None, Option("file_out", extension="png")]


@dataclass(kw_only=True)
class AlignResult(AlignmentFacts, RasterResult):
    encoding: str


@tool
def align(
    thermal: Thermal,
    reference: Raster,
    *,
    output: RasterOut = None,
    ties: VectorOut = None,
    overlay: PngOut = None,
    method: AlignMethod = "auto",
    control_points: ControlPoints = None,
    max_shift: MaxShift = MAX_SHIFT,
    max_rotation: MaxRotation = MAX_ROTATION,
    max_scale: MaxScale = MAX_SCALE,
    encoding: EncodingSettings,
    scheduler: Scheduler = None,
) -> AlignResult:
    """Move a thermal mosaic onto an RGB or multispectral one, to a fraction of a pixel.

    Stops if no match can be verified. Two frames without georeferencing can be aligned too.

    Args:
        reference: RGB or multispectral mosaic of the same field, at any resolution and in any CRS.
        output: The aligned temperatures in °C, at the thermal pixel size.
        ties: The tie points, each with its residual.
        overlay: A picture of the thermal outlines over the reference, before and after.

    Returns:
        The aligned temperatures in °C, with NaN for no data.

    Raises:
        EvidenceError: No match between the two could be verified.

    Example:
        >>> aligned = geolwp.align("demo/simulated/thermal_3.tif", "demo/simulated/rgb.tif")
        >>> aligned.attrs["residual_px"] < 0.5
        True
    """
    if overlay is not None and Path(overlay).suffix.lower() != ".png":
        raise OutputError(f"{overlay} would be a PNG picture. End its name in .png.")
    settings = AlignSettings(
        align_method=method,
        control_points=control_points,
        max_shift=max_shift,
        max_rotation=max_rotation,
        max_scale=max_scale,
    )
    alignment = align_mosaic(mosaic_of(thermal, encoding), reference, settings)
    with together():
        if ties is not None:
            from geolwp.io.tables import write_table

            write_table(alignment.tie_points(), ties)
        if overlay is not None:
            before, after = alignment.overlay()
            picture = np.hstack([before, np.full_like(before[:, :12], 255), after])
            encoded = cv2.imencode(".png", picture[..., ::-1])[1]
            with staged(overlay) as draft:
                draft.write_bytes(encoded.tobytes())
        (saved,) = run_pass("Resampling", [(alignment.mosaic.product(), output)])
    return AlignResult(raster=saved, encoding=alignment.mosaic.encoding, **asdict(alignment.facts))
