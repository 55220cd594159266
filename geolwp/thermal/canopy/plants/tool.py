"""The `plants` tool."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import geopandas as gpd
import numpy as np

from geolwp.engine.layers import Derived, Layer
from geolwp.engine.zonal import zonal_sums
from geolwp.errors import EvidenceError, OptionError
from geolwp.feedback import note, warn
from geolwp.io.tables import write_table
from geolwp.meteo.conditions import conditions_of, refuse_unknown
from geolwp.meteo.options import WeatherSettings
from geolwp.thermal.canopy.mask import CanopyMask
from geolwp.thermal.canopy.pattern.finding import find_pattern, pixel_size_of
from geolwp.thermal.canopy.plants.lattice import along_rows
from geolwp.thermal.canopy.plants.numbering import Layout, lay_out
from geolwp.thermal.cwsi.options import StressSettings
from geolwp.thermal.cwsi.references import References
from geolwp.thermal.cwsi.stress import find_stress
from geolwp.thermal.mosaic import mosaic_of
from geolwp.thermal.options import Thermal
from geolwp.thermal.preparation import FlightSettings, prepare_flight
from geolwp.tooling.declare import tool
from geolwp.tooling.parameters import Metres, Option, VectorOut
from geolwp.tooling.paths import path_of
from geolwp.tooling.results import TableResult

_LONGEST = 1000.0  # metres
_MOST_PLACES = 1_000_000


@dataclass(kw_only=True)
class PlantsResult(References, TableResult):
    output: Path | None
    rows: int
    plants: int  # with the missing ones
    missing: int
    row_spacing: float  # metres
    plant_spacing: float
    soil_removal: str


@tool
def plants(
    thermal: Thermal,
    *,
    spacing: Annotated[
        Metres | None,
        Option(help="Metres from plant to plant, or of each length of row. Found for trees."),
    ] = None,
    output: VectorOut = None,
    flight: FlightSettings,
    weather: WeatherSettings,
    stress: StressSettings,
) -> PlantsResult:
    """Number each tree, vine or length of row, with its cover, temperature and CWSI.

    Each polygon is a plant's share of the ground, up to the middle of the alleys, so the layer can
    be given as plots for this flight and later ones. Missing plants are marked.

    Args:
        output: A polygon for each plant, with its row and its number in the row.

    Returns:
        One row for each plant. Where one has no temperature, `reason` says why.

    Raises:
        EvidenceError: The mosaic shows no rows, or the crop cannot be told from the ground.

    Example:
        >>> lengths = geolwp.plants("demo/thermal.tif", spacing=5)
        >>> lengths.name[0]
        'R1-P1'
    """
    conditions = conditions_of(weather)
    mosaic = mosaic_of(thermal, flight.encoding, conditions)
    refuse_unknown(conditions)
    shortest = 2 * max(pixel_size_of(mosaic.grid))
    if spacing is not None and not shortest <= spacing <= _LONGEST:
        raise OptionError(
            f"--spacing cannot be {spacing:g} m. Give from {shortest:.2g} m, which is two pixels, "
            f"to {_LONGEST:g} m."
        )
    cover = prepare_flight(mosaic, flight, stress.reference_areas, conditions).cover.stored()
    layout = find_plants(cover, spacing)
    cover, index = find_stress(cover, stress, conditions)
    table = _measured(layout.places, cover, index.product.layer)
    if output is not None:
        write_table(table, output)
    return PlantsResult(
        table=table,
        output=path_of(output),
        rows=int(table.row.max()),
        plants=len(table),
        missing=int(table.missing.sum()),
        row_spacing=round(layout.row_spacing, 3),
        plant_spacing=round(layout.spacing, 3),
        soil_removal=cover.soil_removal,
        **vars(index.references),
    )


def find_plants(cover: CanopyMask, spacing: float | None = None) -> Layout:
    # Ground that is not judged may hold plants: it has no data, rather than no crop.
    crop = Derived(
        lambda area, doubt: np.where(doubt > 0, np.nan, area), cover.area, cover.unjudged
    )
    pattern = find_pattern(Derived(np.negative, crop))
    if pattern is not None:
        pattern = along_rows(pattern, spacing)
        area = (pattern.block > 0).sum() * pattern.side**2 * math.prod(pattern.pixel_size)
        if spacing and area / pattern.spacing / spacing > _MOST_PLACES:
            raise OptionError(
                f"--spacing {spacing:g} would make over {_MOST_PLACES:,} polygons. Give longer "
                "lengths of row, or a part of the field with --boundary."
            )
    layout = pattern and lay_out(pattern, crop, spacing)
    if not layout:
        raise EvidenceError(
            f"The canopy of {cover.mosaic.name} shows no rows, so its plants cannot be numbered. "
            "If grass hides them, give heights with --surface. For scattered plants, use the "
            "--polygons of canopy."
        )
    if layout.follows_crowns:
        note(f"Crowns show {layout.spacing:.2f} m apart, and each gets a polygon.")
    else:
        advice = "" if spacing else " For single vines, give their --spacing."
        note(
            f"No single crowns show, so rows are cut into lengths of {layout.spacing:g} m.{advice}"
        )
    return layout


def _measured(places: gpd.GeoDataFrame, cover: CanopyMask, cwsi: Layer) -> gpd.GeoDataFrame:
    layers = cover.area, cover.unjudged, cover.clipped().temperature, cwsi
    (sums,) = zonal_sums(places.geometry.to_numpy(), [(layers, _sums)])
    totals, weights = sums.T.reshape(2, len(layers), -1)
    area, unjudged, celsius, index = totals / np.where(weights > 0, weights, np.nan)
    is_read = np.isfinite(celsius) & ~places.missing
    reason = np.select(
        [is_read, places.missing, unjudged > 0],
        ["", "missing", "not judged"],
        "too small or thin for these pixels",
    )
    if count := (~is_read & ~places.missing).sum():
        warn(f"{count} of the {len(places)} plants have no temperature. Their reason says why.")
    measured = places.assign(
        canopy_cover=np.where(unjudged > 0.5, np.nan, area).round(4),
        canopy_temp=np.where(is_read, celsius, np.nan).round(2),
        cwsi=np.where(is_read, index, np.nan).round(3),
        reason=reason,
    )
    return measured[[*measured.columns.drop("geometry"), "geometry"]]


def _sums(*arrays: np.ndarray) -> np.ndarray:
    """Each layer's weighted total, and then each one's weight. The weights come last."""
    values, weights = np.array(arrays[:-1]), np.asarray(arrays[-1], float)
    known = np.isfinite(values)
    return np.concatenate([np.where(known, values, 0) @ weights, known @ weights])
