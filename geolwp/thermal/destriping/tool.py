"""The `destripe` tool."""

from dataclasses import dataclass
from pathlib import Path

from geolwp.engine.passes import run_pass
from geolwp.feedback import note
from geolwp.io.arrays import RasterResult
from geolwp.io.staging import staged
from geolwp.thermal.calibration.drift import unknown_gradient
from geolwp.thermal.destriping.options import Stripes
from geolwp.thermal.destriping.removal import StripeFacts, remove_stripes
from geolwp.thermal.mosaic import mosaic_of
from geolwp.thermal.options import EncodingSettings, Thermal
from geolwp.tooling.declare import tool
from geolwp.tooling.parameters import RasterOut, Scheduler


@dataclass(kw_only=True)
class DestripeResult(StripeFacts, RasterResult):
    encoding: str
    picture: Path | None  # of bands that are in doubt, beside the output


@tool
def destripe(
    thermal: Thermal,
    *,
    output: RasterOut = None,
    stripes: Stripes = "auto",
    encoding: EncodingSettings,
    scheduler: Scheduler = None,
) -> DestripeResult:
    """Remove flight-line stripes and seams from a finished mosaic.

    Only bands that are shown to be the camera's are removed: they run on across roads and margins,
    or move soil and crop alike and repeat at a slant to the rows. Irrigation strips and crop rows
    stay. Bands that the mosaic cannot settle stay too, and are drawn in a picture; zones then give
    no rates until you say whose they are. If you have the frames, mosaic repairs more.

    Args:
        output: Temperatures in °C, on the mosaic's own grid.

    Returns:
        The temperatures in °C without the camera's stripes, with NaN for no data.

    Example:
        >>> level = geolwp.destripe("demo/thermal.tif")
        >>> level.attrs["removed"]
        0.0
    """
    mosaic, facts, sketch = remove_stripes(mosaic_of(thermal, encoding), stripes)
    if mosaic.grid.is_frame:
        note("A single frame has no flight lines, so it is left as it is.")
    else:
        drift = unknown_gradient(mosaic)
        mosaic = mosaic.after(mosaic.temperature, gradient=drift)
        note(
            f"The crop's even trend is {facts.trend:.1f} °C from end to end. Up to "
            f"{drift.unknown:.1f} °C may be smooth drift, which a finished mosaic does not show."
        )
    (saved,) = run_pass("Destriping", [(mosaic.product(), output)])
    picture = None
    if sketch and facts.stripes_left and output is not None:
        picture = Path(output).with_name(f"{Path(output).stem}_bands.png")
        with staged(picture) as draft:
            sketch.figure().savefig(draft)
        note(f"The bands are drawn in {picture}.")
    return DestripeResult(raster=saved, encoding=mosaic.encoding, picture=picture, **vars(facts))
