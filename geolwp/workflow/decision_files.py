"""The zones, prescription and plots that `run` writes."""

from dataclasses import replace
from pathlib import Path

import geopandas as gpd

from geolwp.decisions.plots.table import plot_table
from geolwp.decisions.stress_map import StressMap
from geolwp.decisions.zones.exports import is_on_earth, write_zones
from geolwp.decisions.zones.survey import Surveyor
from geolwp.decisions.zones.zoning import Zoning, find_zones
from geolwp.engine.layers import Layer
from geolwp.feedback import warn
from geolwp.io.tables import write_table
from geolwp.thermal.canopy.mask import CanopyMask
from geolwp.thermal.treatment import STRIPES_LEFT
from geolwp.tooling.parameters import TableLike
from geolwp.workflow.options import RunSettings

_SPOILT_BY_STRIPES = r"^(canopy_temp|cwsi|lwp|class_\d+|out_of_range|hotter)$"


def early_surveyor(stress: StressMap, settings: RunSettings) -> Surveyor | None:
    """Where the rows are known, the pass that makes the map can sum the zones' cells too."""
    treatment, field = stress.treatment, settings.flight.field
    if treatment.row_direction is None or treatment.stripes or stress.values.grid.is_frame:
        return None
    return Surveyor(stress, settings.zones.cell_size, field.boundary, field.exclude)


def save_zones(
    stress: StressMap, surveyor: Surveyor | None, settings: RunSettings, folder: Path
) -> Zoning | None:
    """Stripes cost the rates, or the zones too. The maps and the report still show them."""
    options, field, stripes = settings.zones, settings.flight.field, stress.treatment.stripes
    if stripes == "uneven" or (stripes and options.rates is not None):
        warn(STRIPES_LEFT[stripes])
        options = replace(options, rates=None)
    asked = options.rates is not None or options.blocks is not None
    if stripes == "uneven" or (stress.values.grid.is_frame and not asked):
        return None
    zoning = find_zones(stress, options, field.boundary, field.exclude, surveyor=surveyor)
    write_zones(zoning, folder / "zones.gpkg")
    if len(zoning.places):
        write_table(zoning.places, folder / "scouting.gpkg")
    if is_on_earth(zoning):
        write_zones(zoning, folder / "zones.kmz")
        if zoning.facts.water:
            write_zones(zoning, folder / "prescription.zip")
    elif zoning.facts.water:
        warn(
            "The mosaic has no CRS that gives longitude and latitude, so there is no prescription."
        )
    return zoning


def save_plots(
    plots: TableLike, cover: CanopyMask, cwsi: Layer, lwp: StressMap | None, folder: Path
) -> gpd.GeoDataFrame:
    table = plot_table(
        plots,
        temperature=cover.clipped().temperature,
        cwsi=cwsi,
        classed=lwp,
        area=cover.area,
        unjudged=cover.unjudged,
        **cover.extent(),
    )
    if cover.treatment.stripes == "uneven":
        warn("Uneven stripes leave the plots without temperatures and figures of stress.")
        spoilt = table[table.attrs["measured"]].filter(regex=_SPOILT_BY_STRIPES)
        table[list(spoilt)] = float("nan")
    write_table(table.drop(columns="geometry"), folder / "plots.csv")
    write_table(table, folder / "plots.gpkg")
    return table
