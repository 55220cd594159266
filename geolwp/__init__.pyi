# Written by `make generate` from the tools' signatures and docstrings.
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal

import pandas as pd
import xarray as xr

from geolwp.tooling.parameters import PathLike, RasterLike, TableLike
from geolwp.errors import ClusterError as ClusterError
from geolwp.errors import DamagedFrameError as DamagedFrameError
from geolwp.errors import EvidenceError as EvidenceError
from geolwp.errors import GeoLWPError as GeoLWPError
from geolwp.errors import MissingFileError as MissingFileError
from geolwp.errors import ModelError as ModelError
from geolwp.errors import OptionError as OptionError
from geolwp.errors import OutOfMemoryError as OutOfMemoryError
from geolwp.errors import OutputError as OutputError
from geolwp.errors import RasterError as RasterError
from geolwp.errors import TableError as TableError
from geolwp.errors import TemperatureError as TemperatureError
from geolwp.errors import VectorError as VectorError
from geolwp.feedback import on_progress as on_progress
from geolwp.learn.estimators import LSSVR as LSSVR
from geolwp.learn.estimators import PSOLSSVR as PSOLSSVR
from geolwp.meteo.tool import WeatherResult
from geolwp.settings import engine_settings as engine_settings
from geolwp.simulation.demo import DemoResult
from geolwp.spectra.training.result import SpectraTrainResult
from geolwp.tea.classifier.result import TeaTrainResult
from geolwp.tea.texture import texture_features as texture_features
from geolwp.thermal.frames.batch import FramesResult
from geolwp.thermal.frames.undistort_tool import UndistortResult
from geolwp.water.model.evaluate_tool import EvaluateResult
from geolwp.water.model.file import load_model as load_model
from geolwp.water.model.result import TrainResult
from geolwp.workflow.pipeline import RunResult
from geolwp.workflow.season_tool import SeasonResult

__version__: str

def demo(
    output: PathLike = 'demo',
    *,
    seed: int = 0,
) -> DemoResult:
    r"""Simulate a cotton field, and take it from field sheets to irrigation zones.

    Nothing here is measured: the field, its three flights and the earlier season's samples are
    simulated, so the maps can be compared with the truth.

    Args:
        output: Folder for the maps of the last flight, with the inputs and the season below it.
        seed: Another number gives another field.

    Returns:
        DemoResult: Where the files are, and how far the map is from the simulated truth. Its fields
            hold notes, output, files, report, training_report, season_report, inputs, model,
            validation_rmse, map_rmse.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> result = geolwp.demo("another_field", seed=1)
        >>> result.map_rmse < 0.15
        True
    """

def run(
    thermal: RasterLike,
    *,
    model: PathLike | None = None,
    flight: str | None = None,
    output: PathLike,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    crop_points: TableLike | None = None,
    clear_sky: bool = False,
    mixed_pixels: bool = False,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    reference: RasterLike | None = None,
    surface: RasterLike | None = None,
    bands: Mapping[str, str] | None = None,
    min_height: float | None = None,
    aligned: bool = False,
    align_method: Literal['auto', 'sift'] = 'auto',
    control_points: TableLike | None = None,
    max_shift: float = 10.0,
    max_rotation: float = 5.0,
    max_scale: float = 0.07,
    targets: TableLike | None = None,
    target_radius: float = 0.25,
    emissivity: float = 1.0,
    target_emissivity: float = 1.0,
    reflected_temp: float | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    crs: str | None = None,
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    canopy: RasterLike | TableLike | None = None,
    weather: TableLike | None = None,
    time: str | datetime | None = None,
    set: Mapping[str, float | RasterLike] | None = None,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
    timezone: str | None = None,
    max_gap: float = 120.0,
    readings: TableLike | None = None,
    soil: TableLike | None = None,
    stage: str | None = None,
    reading: Literal['midday', 'predawn', 'stem'] | None = None,
    radius: float | None = None,
    classes: str | Sequence[float] | None = None,
    smooth: float | None = None,
    camera_accuracy: float = 5.0,
    extrapolate: bool = False,
    method: Literal['auto', 'histogram', 'percentile', 'reference', 'idso', 'jackson'] = 'auto',
    strata: TableLike | None = None,
    strata_field: str | None = None,
    t_wet: float | None = None,
    t_dry: float | None = None,
    wet_area: TableLike | None = None,
    dry_area: TableLike | None = None,
    intercept: float | None = None,
    slope: float | None = None,
    canopy_height: float | None = None,
    wind_height: float = 2.0,
    canopy_resistance: float = 0.0,
    min_plant_area: float = 0.02,
    simplify: float = 0.0,
    rates: Sequence[float] | None = None,
    blocks: TableLike | None = None,
    us_units: bool = False,
    cell_size: float | None = None,
    min_area: float | None = None,
    plots: TableLike | None = None,
    field_name: str | None = None,
    polygons: bool = True,
    report: bool = True,
    scheduler: str | None = None,
) -> RunResult:
    r"""Turn one flight into maps of water stress, irrigation zones and a report.

    With a reference the mosaic is aligned, and with targets it is calibrated. Every run writes
    thermal.tif, canopy.tif, canopy.gpkg, cwsi.tif, zones.gpkg, zones.kmz, a report and run.json.
    The zones are of CWSI, or of water potential in lwp.tif if there are readings or a model.
    Readings add samples.csv, rates prescription.zip, and plots plots.csv and plots.gpkg. An earlier
    run in the folder is replaced whole, and stays as it is if this one fails.

    Args:
        thermal: Thermal mosaic, with temperatures as values.
        model: Model file from train.
        flight: Name of the flight, where the readings are of several. By default its time tells.
        output: Folder for the results.
        boundary: Field boundary. Nothing outside it is used.
        exclude: Polygons to leave out, such as ponds and sheds.
        crop_points: A few points on the crop, for a mosaic that cannot show which part is the crop.
            With a reference, place them on that.
        clear_sky: No cloud shaded the field, so a cool part that looks shaded is mapped.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        reference: RGB or multispectral mosaic, which shows where the plants are.
        surface: Surface model in metres, to tell trees from grass by height.
        bands: The reference's bands by number or name, as in red=3 nir=5, or red, green and blue.
        min_height: Least height of canopy, in metres. By default a quarter of the tall plants'.
        aligned: Trust that the thermal mosaic already lies exactly on the reference.
        align_method: How tie points are found: auto matches structure and falls back on SIFT; sift
            is SIFT and RANSAC alone, which seldom succeeds between heat and colour.
        control_points: Three or more features seen in both mosaics, for when no match is found:
            lines drawn from the thermal position to the true one, or a table of thermal_x,
            thermal_y, reference_x and reference_y.
        max_shift: Largest shift to search for, in metres.
        max_rotation: Largest rotation to search for, in degrees.
        max_scale: Largest difference of scale to search for: 0.07 is 7%.
        targets: Calibration targets: points or polygons with a temperature field, or a table of
            sensor and temperature pairs.
        target_radius: Radius of point targets that have no radius field, in metres.
        emissivity: Emissivity of the canopy; leaves have about 0.98.
        target_emissivity: Emissivity of the targets, if read with a contact thermometer.
        reflected_temp: Temperature of the sky as a thermal camera reads it, in °C.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        crs: CRS of a table's x and y columns, such as EPSG:32610.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        canopy: Canopy mask (1 is canopy) or polygons. Without it, the canopy is found.
        weather: Export of a weather logger.
        time: Time of the flight. Without a UTC offset, it is on the logger's own clock.
        set: Weather and other inputs, as in air_temp=33.5. They override the log. A model's input
            may also be a raster on any grid, as in soil_moisture=moisture.tif.
        date_order: How to read dates such as 03/04/2024, where more than one fits.
        timezone: The zone of the logger's clock, such as UTC-8, if the log does not state it.
            Needed only for a time with an offset.
        max_gap: The longest gap in the log to interpolate across, in minutes.
        readings: The day's pressure-chamber readings, with positions. Six or more map the flight
            without a model. With a model, any number check it and correct it for the day.
        soil: Soil probe readings with positions. Moisture and temperature are interpolated.
        stage: Growth stage, for a model that is trained by stage.
        reading: The kind of reading to use: midday leaf, predawn leaf, or stem. They are never
            pooled. By default the kind that the sheet holds, or midday if it holds several.
        radius: Canopy within this many metres of a reading is averaged. By default it follows the
            row spacing, and the sheet's accuracy column or else a phone's 2.5 m.
        classes: Stress classes: cotton (midday leaves); almond, prune, walnut or wine-grape (midday
            stems); or your own limits, such as -0.8,-1.2,-1.6 in MPa or 0.3,0.6 for CWSI. Without
            any, classes are plain ranges that pass no judgement.
        smooth: Average the canopy's temperature within this radius in metres, as samples do.
            Without it, only uneven leaves are averaged, within 0.75 m.
        camera_accuracy: How many °C an uncalibrated mosaic may be off, which widens the interval.
            Lower it if other software has calibrated the mosaic.
        extrapolate: Give values outside the model's range too. There they drift towards the mean of
            the samples, and can hide severe stress.
        method: CWSI's wet and dry references. histogram: means of the canopy's coolest and warmest
            5%. percentile: its 0.5 and 99.5 percentiles. reference: measured surfaces. idso: an
            empirical baseline. jackson: the energy balance. auto is the method whose options are
            given, or else histogram.
        strata: Varieties or fields, as polygons that each get their own histogram references.
        strata_field: Field that joins polygons into strata.
        t_wet: Temperature of the wet reference, in °C.
        t_dry: Temperature of the dry reference, in °C.
        wet_area: Polygons of the wet reference surface.
        dry_area: Polygons of the dry reference surface.
        intercept: Intercept of Idso's baseline, in °C. For cotton, 1.49 is known only second-hand.
        slope: Slope of that baseline, in °C/kPa. For cotton, −2.09 is known only second-hand.
        canopy_height: Height of the crop, for jackson, in metres.
        wind_height: Height of the anemometer, in metres.
        canopy_resistance: Resistance of the well-watered crop in s/m. 0 is a wet surface.
        min_plant_area: Smallest canopy polygon, in m².
        simplify: How far a simplified outline may stray, in metres. 0 follows the pixels.
        rates: A rate for each class, wettest first, in the unit of your controller. Totals take
            them as millimetres. CWSI gets as many classes as there are rates.
        blocks: Valve blocks or pivot sectors, as polygons. Each becomes one zone.
        us_units: Report in bars, acres and °F, and take rates as inches.
        cell_size: Side of the cells that zones are made of, in metres. No zone is narrower than
            two. By default 2 to 10, by the size of the map.
        min_area: Smallest zone, in m². By default 2% of the cropped ground, and at least 100.
        plots: Plots or blocks, as polygons to summarise.
        field_name: For the report's title. By default the mosaic's name.
        polygons: Write canopy.gpkg.
        report: Write report.html and report.pdf.
        scheduler: Address of a Dask scheduler, as in tcp://HOST:8786, whose workers do the work.
            They must see the same files under the same paths.

    Returns:
        RunResult: The figures of the flight, and the names of the files written. Its fields hold
            notes, method, relative, t_wet, t_dry, strata, cwsi_method, made_by, output, files,
            report, encoding, weather, stripes, alignment, calibration, calibrated, soil_removal,
            canopy_share, canopy_area, canopy_temp, mean_cwsi, lwp, readings, zones.

    Raises:
        EvidenceError: The mosaics cannot support a map. The message says what would settle it.
        ModelError: The model does not suit this flight.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> result = geolwp.run("demo/simulated/thermal_3.tif", output="july_25")
        >>> "cwsi.tif" in result.files
        True
    """

def season(
    flights: TableLike,
    *,
    model: PathLike | None = None,
    output: PathLike,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    crop_points: TableLike | None = None,
    clear_sky: bool = False,
    mixed_pixels: bool = False,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    reference: RasterLike | None = None,
    surface: RasterLike | None = None,
    bands: Mapping[str, str] | None = None,
    min_height: float | None = None,
    aligned: bool = False,
    align_method: Literal['auto', 'sift'] = 'auto',
    control_points: TableLike | None = None,
    max_shift: float = 10.0,
    max_rotation: float = 5.0,
    max_scale: float = 0.07,
    targets: TableLike | None = None,
    target_radius: float = 0.25,
    emissivity: float = 1.0,
    target_emissivity: float = 1.0,
    reflected_temp: float | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    crs: str | None = None,
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    canopy: RasterLike | TableLike | None = None,
    weather: TableLike | None = None,
    time: str | datetime | None = None,
    set: Mapping[str, float | RasterLike] | None = None,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
    timezone: str | None = None,
    max_gap: float = 120.0,
    readings: TableLike | None = None,
    soil: TableLike | None = None,
    stage: str | None = None,
    reading: Literal['midday', 'predawn', 'stem'] | None = None,
    radius: float | None = None,
    classes: str | Sequence[float] | None = None,
    smooth: float | None = None,
    camera_accuracy: float = 5.0,
    extrapolate: bool = False,
    method: Literal['auto', 'histogram', 'percentile', 'reference', 'idso', 'jackson'] = 'auto',
    strata: TableLike | None = None,
    strata_field: str | None = None,
    t_wet: float | None = None,
    t_dry: float | None = None,
    wet_area: TableLike | None = None,
    dry_area: TableLike | None = None,
    intercept: float | None = None,
    slope: float | None = None,
    canopy_height: float | None = None,
    wind_height: float = 2.0,
    canopy_resistance: float = 0.0,
    min_plant_area: float = 0.02,
    simplify: float = 0.0,
    rates: Sequence[float] | None = None,
    blocks: TableLike | None = None,
    us_units: bool = False,
    cell_size: float | None = None,
    min_area: float | None = None,
    plots: TableLike | None = None,
    field_name: str | None = None,
    polygons: bool = True,
    report: bool = True,
    scheduler: str | None = None,
) -> SeasonResult:
    r"""Run every flight of a season, and map what changed between them.

    Each flight gets a folder as run writes it. change.gpkg says which cells or plants changed by
    more than the error, and always_stressed.gpkg marks those that were stressed on every date. A
    relative index is compared only by rank. season.csv follows each plot, and season.html shows
    it all. A failed flight does not stop the others, and a flight whose inputs and options have
    not changed is skipped. On a cluster, each flight goes to one worker.

    Args:
        flights: One row a flight, with the columns flight and thermal. A column named like an
            option or a weather input gives it for that flight. Paths count from the table's folder.
        model: Model file from train.
        output: Folder for the season.
        boundary: Field boundary. Nothing outside it is used.
        exclude: Polygons to leave out, such as ponds and sheds.
        crop_points: A few points on the crop, for a mosaic that cannot show which part is the crop.
            With a reference, place them on that.
        clear_sky: No cloud shaded the field, so a cool part that looks shaded is mapped.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        reference: RGB or multispectral mosaic, which shows where the plants are.
        surface: Surface model in metres, to tell trees from grass by height.
        bands: The reference's bands by number or name, as in red=3 nir=5, or red, green and blue.
        min_height: Least height of canopy, in metres. By default a quarter of the tall plants'.
        aligned: Trust that the thermal mosaic already lies exactly on the reference.
        align_method: How tie points are found: auto matches structure and falls back on SIFT; sift
            is SIFT and RANSAC alone, which seldom succeeds between heat and colour.
        control_points: Three or more features seen in both mosaics, for when no match is found:
            lines drawn from the thermal position to the true one, or a table of thermal_x,
            thermal_y, reference_x and reference_y.
        max_shift: Largest shift to search for, in metres.
        max_rotation: Largest rotation to search for, in degrees.
        max_scale: Largest difference of scale to search for: 0.07 is 7%.
        targets: Calibration targets: points or polygons with a temperature field, or a table of
            sensor and temperature pairs.
        target_radius: Radius of point targets that have no radius field, in metres.
        emissivity: Emissivity of the canopy; leaves have about 0.98.
        target_emissivity: Emissivity of the targets, if read with a contact thermometer.
        reflected_temp: Temperature of the sky as a thermal camera reads it, in °C.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        crs: CRS of a table's x and y columns, such as EPSG:32610.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        canopy: Canopy mask (1 is canopy) or polygons. Without it, the canopy is found.
        weather: Export of a weather logger.
        time: Time of the flight. Without a UTC offset, it is on the logger's own clock.
        set: Weather and other inputs, as in air_temp=33.5. They override the log. A model's input
            may also be a raster on any grid, as in soil_moisture=moisture.tif.
        date_order: How to read dates such as 03/04/2024, where more than one fits.
        timezone: The zone of the logger's clock, such as UTC-8, if the log does not state it.
            Needed only for a time with an offset.
        max_gap: The longest gap in the log to interpolate across, in minutes.
        readings: The day's pressure-chamber readings, with positions. Six or more map the flight
            without a model. With a model, any number check it and correct it for the day.
        soil: Soil probe readings with positions. Moisture and temperature are interpolated.
        stage: Growth stage, for a model that is trained by stage.
        reading: The kind of reading to use: midday leaf, predawn leaf, or stem. They are never
            pooled. By default the kind that the sheet holds, or midday if it holds several.
        radius: Canopy within this many metres of a reading is averaged. By default it follows the
            row spacing, and the sheet's accuracy column or else a phone's 2.5 m.
        classes: Stress classes: cotton (midday leaves); almond, prune, walnut or wine-grape (midday
            stems); or your own limits, such as -0.8,-1.2,-1.6 in MPa or 0.3,0.6 for CWSI. Without
            any, classes are plain ranges that pass no judgement.
        smooth: Average the canopy's temperature within this radius in metres, as samples do.
            Without it, only uneven leaves are averaged, within 0.75 m.
        camera_accuracy: How many °C an uncalibrated mosaic may be off, which widens the interval.
            Lower it if other software has calibrated the mosaic.
        extrapolate: Give values outside the model's range too. There they drift towards the mean of
            the samples, and can hide severe stress.
        method: CWSI's wet and dry references. histogram: means of the canopy's coolest and warmest
            5%. percentile: its 0.5 and 99.5 percentiles. reference: measured surfaces. idso: an
            empirical baseline. jackson: the energy balance. auto is the method whose options are
            given, or else histogram.
        strata: Varieties or fields, as polygons that each get their own histogram references.
        strata_field: Field that joins polygons into strata.
        t_wet: Temperature of the wet reference, in °C.
        t_dry: Temperature of the dry reference, in °C.
        wet_area: Polygons of the wet reference surface.
        dry_area: Polygons of the dry reference surface.
        intercept: Intercept of Idso's baseline, in °C. For cotton, 1.49 is known only second-hand.
        slope: Slope of that baseline, in °C/kPa. For cotton, −2.09 is known only second-hand.
        canopy_height: Height of the crop, for jackson, in metres.
        wind_height: Height of the anemometer, in metres.
        canopy_resistance: Resistance of the well-watered crop in s/m. 0 is a wet surface.
        min_plant_area: Smallest canopy polygon, in m².
        simplify: How far a simplified outline may stray, in metres. 0 follows the pixels.
        rates: A rate for each class, wettest first, in the unit of your controller. Totals take
            them as millimetres. CWSI gets as many classes as there are rates.
        blocks: Valve blocks or pivot sectors, as polygons. Each becomes one zone.
        us_units: Report in bars, acres and °F, and take rates as inches.
        cell_size: Side of the cells that zones are made of, in metres. No zone is narrower than
            two. By default 2 to 10, by the size of the map.
        min_area: Smallest zone, in m². By default 2% of the cropped ground, and at least 100.
        plots: Plots or blocks, as polygons to summarise.
        field_name: For the report's title. By default the mosaic's name.
        polygons: Write canopy.gpkg.
        report: Write report.html and report.pdf.
        scheduler: Address of a Dask scheduler, as in tcp://HOST:8786, whose workers do the work.
            They must see the same files under the same paths.

    Returns:
        SeasonResult: What became of each flight, and how much changed from one to the next. Its
            fields hold notes, output, files, report, done, skipped, failed, flights, changes,
            always_stressed.

    Raises:
        EvidenceError: Every flight failed.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> flights, model = "demo/simulated/flights.csv", "demo/simulated/model.json"
        >>> result = geolwp.season(flights, model=model, report=False, output="season")
        >>> result.done, result.failed
        (3, 0)
    """

def convert(
    frames: PathLike,
    output: PathLike,
    *,
    dji_sdk: PathLike | None = None,
    emissivity: float | None = None,
    distance: float | None = None,
    humidity: float | None = None,
    reflected_temp: float | None = None,
    air_temp: float | None = None,
    scale: float | None = None,
    offset: float | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
) -> FramesResult:
    r"""Turn a camera's radiometric JPEGs into TIFFs of temperatures in °C.

    Each frame keeps its name, GPS position, time and XMP, for Pix4D, Metashape or WebODM. FLIR's
    format (XT, XT2, Vue, Anafi and hand-held cameras) is read directly, and DJI's own through DJI's
    Thermal SDK. Colour photographs and damaged files are listed and skipped.

    Args:
        frames: Folder of radiometric JPEGs, such as a camera's card, or one frame.
        output: Folder for the TIFFs. For one frame, it may be a .tif file.
        dji_sdk: Folder of DJI's Thermal SDK, which the files of the Mavic 3T, M30T, H20T and later
            cameras need. By default, that of the variable GEOLWP_DJI_SDK or of QGIS's options.
        emissivity: Emissivity of the surface, if not the file's; leaves have about 0.98.
        distance: Distance from the camera in metres, if not the file's.
        humidity: Relative humidity in percent, if not the file's.
        reflected_temp: Temperature of the sky as the camera reads it in °C, if not the file's.
        air_temp: Air temperature in °C, if not the file's.
        scale: For frames that are TIFFs, the scale in °C = value × scale + offset.
        offset: For frames that are TIFFs, the offset in °C = value × scale + offset.
        unit: Unit of frames that are TIFFs, if not told by their range.

    Returns:
        FramesResult: The number of frames written, and each file that was skipped, with the reason.
            Its fields hold notes, output, frames, located, skipped.

    Raises:
        RasterError: No file holds temperatures.
        OptionError: DJI's Thermal SDK is needed and not found, or a value is impossible.
        MissingFileError: An input does not exist.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> result = geolwp.convert("frames", output="celsius")
        >>> result.frames, result.skipped
        (1, [])
    """

def mosaic(
    frames: PathLike,
    *,
    output: PathLike | None = None,
    targets: TableLike | None = None,
    dji_sdk: PathLike | None = None,
    crs: str | None = None,
    pixel_size: float | None = None,
    target_radius: float = 0.25,
    corrected_frames: PathLike | None = None,
    report: PathLike | None = None,
    scale: float | None = None,
    offset: float | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
) -> xr.DataArray:
    r"""Turn the thermal frames of a flight into one mosaic in °C, free of the camera's drift.

    Frames are placed over a plane by their GPS positions and by tie points. Their overlaps then
    give each frame's offset and the camera's vignette. A gradient across the field is kept as far
    as the flight supports it, as is a curve along the lines, and the mosaic records how much of
    each is unknown. To make the gradient known, turn round at each line and end with a line across
    the others.

    Args:
        frames: Folder of up to 5,000 radiometric JPEGs, or temperature TIFFs with GPS, that look
            straight down.
        output: The mosaic in °C.
        targets: Points or polygons with a temperature field. They calibrate the mosaic, and fix its
            gradient if they lie on opposite sides.
        dji_sdk: Folder of DJI's Thermal SDK, which the files of the Mavic 3T, M30T, H20T and later
            cameras need. By default, that of the variable GEOLWP_DJI_SDK or of QGIS's options.
        crs: CRS of the mosaic, and of the targets' x and y. By default the flight's UTM zone.
        pixel_size: Side of the mosaic's pixels in metres. By default that of the frames' pixels.
        target_radius: Radius of point targets that have no radius field, in metres.
        corrected_frames: Folder for the levelled frames, for a photogrammetry package. They are
            written even where relief or tall trees rule out a mosaic.
        report: Page on the mosaic's quality. By default beside the mosaic.
        scale: For frames that are TIFFs, the scale in °C = value × scale + offset.
        offset: For frames that are TIFFs, the offset in °C = value × scale + offset.
        unit: Unit of frames that are TIFFs, if not told by their range.

    Returns:
        xr.DataArray: The temperatures in °C, with NaN where no frame was placed. Its `attrs` hold
            notes, output, frames, left_out, pixel_size, tie_error, gps_error, distortion, drift,
            jumps, vignette, overlap_error, gradient, gradient_across, gradient_azimuth,
            gradient_unknown, gradient_across_unknown, bowl_removed, bowl_unknown, placed, report,
            corrected_frames.

    Raises:
        EvidenceError: Too few frames can be tied together, or the ground is too far from a plane.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> level = geolwp.mosaic("flight", output="mosaic.tif")
        >>> level.attrs["frames"], level.attrs["left_out"]
        (19, [])
    """

def undistort(
    images: PathLike,
    camera: PathLike,
    output: PathLike,
    *,
    dji_sdk: PathLike | None = None,
) -> UndistortResult:
    r"""Correct thermal frames for their lens, before they are made into a mosaic.

    Frames keep their size, name, EXIF, GPS position and XMP. TIFFs keep their encoding, and
    radiometric JPEGs become TIFFs in °C.

    Args:
        images: Folder of radiometric JPEGs or single-band TIFF frames, or one frame.
        camera: File of the lens: Metashape's calibration (.xml), Pix4D's (.cam), OpenDroneMap's
            cameras.json, or JSON of width, height, fx, fy, cx and cy in pixels with OpenCV's k1,
            k2, k3, p1 and p2.
        output: Folder for the corrected frames. For one frame, it may be a .tif file.
        dji_sdk: Folder of DJI's Thermal SDK, which the files of the Mavic 3T, M30T, H20T and later
            cameras need. By default, that of the variable GEOLWP_DJI_SDK or of QGIS's options.

    Returns:
        UndistortResult: The number of frames written, the files skipped, and the camera of the
            corrected frames. Its fields hold notes, output, frames, located, skipped, zoom, camera.

    Raises:
        OptionError: The lens cannot be read, or is impossible.
        RasterError: The frames are of another size than the lens, or are already corrected.
        MissingFileError: An input does not exist.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> result = geolwp.undistort("frames", "lens.json", output="corrected")
        >>> result.frames
        1
    """

def destripe(
    thermal: RasterLike,
    *,
    output: PathLike | None = None,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    scheduler: str | None = None,
) -> xr.DataArray:
    r"""Remove flight-line stripes and seams from a finished mosaic.

    Only bands that are shown to be the camera's are removed: they run on across roads and margins,
    or move soil and crop alike and repeat at a slant to the rows. Irrigation strips and crop rows
    stay. Bands that the mosaic cannot settle stay too, and are drawn in a picture; zones then give
    no rates until you say whose they are. If you have the frames, mosaic repairs more.

    Args:
        thermal: Thermal mosaic, with temperatures as values.
        output: Temperatures in °C, on the mosaic's own grid.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        scheduler: Address of a Dask scheduler, as in tcp://HOST:8786, whose workers do the work.
            They must see the same files under the same paths.

    Returns:
        xr.DataArray: The temperatures in °C without the camera's stripes, with NaN for no data. Its
            `attrs` hold notes, output, bands, removed, stripes_left, trend, encoding, picture.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> level = geolwp.destripe("demo/thermal.tif")
        >>> level.attrs["removed"]
        0.0
    """

def align(
    thermal: RasterLike,
    reference: RasterLike,
    *,
    output: PathLike | None = None,
    ties: PathLike | None = None,
    overlay: PathLike | None = None,
    method: Literal['auto', 'sift'] = 'auto',
    control_points: TableLike | None = None,
    max_shift: float = 10.0,
    max_rotation: float = 5.0,
    max_scale: float = 0.07,
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    scheduler: str | None = None,
) -> xr.DataArray:
    r"""Move a thermal mosaic onto an RGB or multispectral one, to a fraction of a pixel.

    Stops if no match can be verified. Two frames without georeferencing can be aligned too.

    Args:
        thermal: Thermal mosaic, with temperatures as values.
        reference: RGB or multispectral mosaic of the same field, at any resolution and in any CRS.
        output: The aligned temperatures in °C, at the thermal pixel size.
        ties: The tie points, each with its residual.
        overlay: A picture of the thermal outlines over the reference, before and after.
        method: How tie points are found: auto matches structure and falls back on SIFT; sift is
            SIFT and RANSAC alone, which seldom succeeds between heat and colour.
        control_points: Three or more features seen in both mosaics, for when no match is found:
            lines drawn from the thermal position to the true one, or a table of thermal_x,
            thermal_y, reference_x and reference_y.
        max_shift: Largest shift to search for, in metres.
        max_rotation: Largest rotation to search for, in degrees.
        max_scale: Largest difference of scale to search for: 0.07 is 7%.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        scheduler: Address of a Dask scheduler, as in tcp://HOST:8786, whose workers do the work.
            They must see the same files under the same paths.

    Returns:
        xr.DataArray: The aligned temperatures in °C, with NaN for no data. Its `attrs` hold notes,
            output, method, model, shift_east, shift_north, rotation, scale, tie_points, coverage,
            residual_px, residual_m, residuals_by_model, ssim_before, ssim_after, encoding.

    Raises:
        EvidenceError: No match between the two could be verified.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> aligned = geolwp.align("demo/simulated/thermal_3.tif", "demo/simulated/rgb.tif")
        >>> aligned.attrs["residual_px"] < 0.5
        True
    """

def calibrate(
    thermal: RasterLike,
    *,
    output: PathLike | None = None,
    targets: TableLike | None = None,
    target_radius: float = 0.25,
    emissivity: float = 1.0,
    target_emissivity: float = 1.0,
    reflected_temp: float | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    crs: str | None = None,
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    scheduler: str | None = None,
) -> xr.DataArray:
    r"""Correct a mosaic's temperatures with reference targets.

    A line is fitted from the camera's readings to the thermometer's; one target gives an offset.
    Targets are read from their pure interior pixels, so align the mosaic first if their positions
    were surveyed. An emissivity correction, if asked for, follows in radiance.

    Args:
        thermal: Thermal mosaic, with temperatures as values.
        output: Calibrated temperatures in °C.
        targets: Calibration targets: points or polygons with a temperature field, or a table of
            sensor and temperature pairs.
        target_radius: Radius of point targets that have no radius field, in metres.
        emissivity: Emissivity of the canopy; leaves have about 0.98.
        target_emissivity: Emissivity of the targets, if read with a contact thermometer.
        reflected_temp: Temperature of the sky as a thermal camera reads it, in °C.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        crs: CRS of a table's x and y columns, such as EPSG:32610.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        scheduler: Address of a Dask scheduler, as in tcp://HOST:8786, whose workers do the work.
            They must see the same files under the same paths.

    Returns:
        xr.DataArray: The corrected temperatures in °C, with NaN for no data. Its `attrs` hold
            notes, output, slope, intercept, r2, rmse, emissivity, drift, targets, encoding.

    Raises:
        EvidenceError: The targets cannot support a correction.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> corrected = geolwp.calibrate(
        ...     "demo/thermal.tif", targets="demo/simulated/targets_3.geojson"
        ... )
        >>> corrected.attrs["units"]
        'degC'
    """

def canopy(
    thermal: RasterLike,
    *,
    output: PathLike | None = None,
    polygons: PathLike | None = None,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    crop_points: TableLike | None = None,
    clear_sky: bool = False,
    mixed_pixels: bool = False,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    reference: RasterLike | None = None,
    surface: RasterLike | None = None,
    bands: Mapping[str, str] | None = None,
    min_height: float | None = None,
    aligned: bool = False,
    align_method: Literal['auto', 'sift'] = 'auto',
    control_points: TableLike | None = None,
    max_shift: float = 10.0,
    max_rotation: float = 5.0,
    max_scale: float = 0.07,
    min_plant_area: float = 0.02,
    simplify: float = 0.0,
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    scheduler: str | None = None,
) -> xr.DataArray:
    r"""Find the pixels that see nothing but canopy.

    From temperature alone, the crop is found by its rows or crowns, so warm, stressed plants stay
    in. With a reference mosaic the plants are found by their colour, and with a surface model by
    their height. Where the crop cannot be told from the ground, the tool stops and draws its doubt.

    Args:
        thermal: Thermal mosaic, with temperatures as values.
        output: Canopy mask: 1 canopy, 0 other, 2 not judged, 255 no data.
        polygons: The plants' outlines, before mixed pixels are dropped, with area and mean
            temperature.
        boundary: Field boundary. Nothing outside it is used.
        exclude: Polygons to leave out, such as ponds and sheds.
        crop_points: A few points on the crop, for a mosaic that cannot show which part is the crop.
            With a reference, place them on that.
        clear_sky: No cloud shaded the field, so a cool part that looks shaded is mapped.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        reference: RGB or multispectral mosaic, which shows where the plants are.
        surface: Surface model in metres, to tell trees from grass by height.
        bands: The reference's bands by number or name, as in red=3 nir=5, or red, green and blue.
        min_height: Least height of canopy, in metres. By default a quarter of the tall plants'.
        aligned: Trust that the thermal mosaic already lies exactly on the reference.
        align_method: How tie points are found: auto matches structure and falls back on SIFT; sift
            is SIFT and RANSAC alone, which seldom succeeds between heat and colour.
        control_points: Three or more features seen in both mosaics, for when no match is found:
            lines drawn from the thermal position to the true one, or a table of thermal_x,
            thermal_y, reference_x and reference_y.
        max_shift: Largest shift to search for, in metres.
        max_rotation: Largest rotation to search for, in degrees.
        max_scale: Largest difference of scale to search for: 0.07 is 7%.
        min_plant_area: Smallest canopy polygon, in m².
        simplify: How far a simplified outline may stray, in metres. 0 follows the pixels.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        scheduler: Address of a Dask scheduler, as in tcp://HOST:8786, whose workers do the work.
            They must see the same files under the same paths.

    Returns:
        xr.DataArray: The mask, as `output` describes it. Its `attrs` hold notes, output, encoding,
            soil_removal, canopy_share, canopy_area, canopy_temp, unjudged_area, whole_surface,
            row_spacing, row_direction, plant_spacing, outlines.

    Raises:
        EvidenceError: The crop cannot be told from the ground.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> mask = geolwp.canopy("demo/thermal.tif")
        >>> 0.1 < mask.attrs["canopy_share"] < 0.9
        True
    """

def clip(
    thermal: RasterLike,
    canopy: RasterLike | TableLike | None = None,
    *,
    output: PathLike | None = None,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    crop_points: TableLike | None = None,
    clear_sky: bool = False,
    mixed_pixels: bool = False,
    reference: RasterLike | None = None,
    surface: RasterLike | None = None,
    bands: Mapping[str, str] | None = None,
    min_height: float | None = None,
    aligned: bool = False,
    align_method: Literal['auto', 'sift'] = 'auto',
    control_points: TableLike | None = None,
    max_shift: float = 10.0,
    max_rotation: float = 5.0,
    max_scale: float = 0.07,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    scheduler: str | None = None,
) -> xr.DataArray:
    r"""Keep the canopy's temperatures and remove the soil's.

    A mask is used as it is. Polygons outline whole plants, so the pixels on their rims that the
    sensor's blur mixes with soil are dropped. With a reference, rows too narrow for a pure pixel
    are unmixed.

    Args:
        thermal: Thermal mosaic, with temperatures as values.
        canopy: Canopy mask (1 is canopy) or polygons. Without it, the canopy is found.
        output: Canopy temperature in °C, with no data elsewhere.
        boundary: Field boundary. Nothing outside it is used.
        exclude: Polygons to leave out, such as ponds and sheds.
        crop_points: A few points on the crop, for a mosaic that cannot show which part is the crop.
            With a reference, place them on that.
        clear_sky: No cloud shaded the field, so a cool part that looks shaded is mapped.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        reference: RGB or multispectral mosaic, which shows where the plants are.
        surface: Surface model in metres, to tell trees from grass by height.
        bands: The reference's bands by number or name, as in red=3 nir=5, or red, green and blue.
        min_height: Least height of canopy, in metres. By default a quarter of the tall plants'.
        aligned: Trust that the thermal mosaic already lies exactly on the reference.
        align_method: How tie points are found: auto matches structure and falls back on SIFT; sift
            is SIFT and RANSAC alone, which seldom succeeds between heat and colour.
        control_points: Three or more features seen in both mosaics, for when no match is found:
            lines drawn from the thermal position to the true one, or a table of thermal_x,
            thermal_y, reference_x and reference_y.
        max_shift: Largest shift to search for, in metres.
        max_rotation: Largest rotation to search for, in degrees.
        max_scale: Largest difference of scale to search for: 0.07 is 7%.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        scheduler: Address of a Dask scheduler, as in tcp://HOST:8786, whose workers do the work.
            They must see the same files under the same paths.

    Returns:
        xr.DataArray: The canopy's temperatures in °C, with NaN elsewhere. Its `attrs` hold notes,
            output, encoding, soil_removal, canopy_temp.

    Raises:
        EvidenceError: The crop cannot be told from the ground.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> leaves = geolwp.clip("demo/thermal.tif", "demo/canopy.tif")
        >>> 20 < float(leaves.mean()) < 45
        True
    """

def cwsi(
    thermal: RasterLike,
    canopy: RasterLike | TableLike | None = None,
    *,
    output: PathLike | None = None,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    crop_points: TableLike | None = None,
    clear_sky: bool = False,
    mixed_pixels: bool = False,
    weather: TableLike | None = None,
    time: str | datetime | None = None,
    set: Mapping[str, float | RasterLike] | None = None,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
    timezone: str | None = None,
    max_gap: float = 120.0,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    crs: str | None = None,
    method: Literal['auto', 'histogram', 'percentile', 'reference', 'idso', 'jackson'] = 'auto',
    strata: TableLike | None = None,
    strata_field: str | None = None,
    t_wet: float | None = None,
    t_dry: float | None = None,
    wet_area: TableLike | None = None,
    dry_area: TableLike | None = None,
    intercept: float | None = None,
    slope: float | None = None,
    canopy_height: float | None = None,
    wind_height: float = 2.0,
    canopy_resistance: float = 0.0,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    scheduler: str | None = None,
) -> xr.DataArray:
    r"""Map the crop water stress index.

    CWSI = (canopy temperature − T_wet) / (T_dry − T_wet), clipped to 0–1. References from the
    canopy's own histogram give an index that is relative to its own flight. The reference, idso
    and jackson methods give one that can be compared across days.

    Args:
        thermal: Thermal mosaic, with temperatures as values.
        canopy: Canopy mask (1 is canopy) or polygons. Without it, the canopy is found.
        output: CWSI of the canopy, from 0 (no stress) to 1.
        boundary: Field boundary. Nothing outside it is used.
        exclude: Polygons to leave out, such as ponds and sheds.
        crop_points: A few points on the crop, for a mosaic that cannot show which part is the crop.
            With a reference, place them on that.
        clear_sky: No cloud shaded the field, so a cool part that looks shaded is mapped.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        weather: Export of a weather logger.
        time: Time of the flight. Without a UTC offset, it is on the logger's own clock.
        set: Weather and other inputs, as in air_temp=33.5. They override the log. A model's input
            may also be a raster on any grid, as in soil_moisture=moisture.tif.
        date_order: How to read dates such as 03/04/2024, where more than one fits.
        timezone: The zone of the logger's clock, such as UTC-8, if the log does not state it.
            Needed only for a time with an offset.
        max_gap: The longest gap in the log to interpolate across, in minutes.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        crs: CRS of a table's x and y columns, such as EPSG:32610.
        method: CWSI's wet and dry references. histogram: means of the canopy's coolest and warmest
            5%. percentile: its 0.5 and 99.5 percentiles. reference: measured surfaces. idso: an
            empirical baseline. jackson: the energy balance. auto is the method whose options are
            given, or else histogram.
        strata: Varieties or fields, as polygons that each get their own histogram references.
        strata_field: Field that joins polygons into strata.
        t_wet: Temperature of the wet reference, in °C.
        t_dry: Temperature of the dry reference, in °C.
        wet_area: Polygons of the wet reference surface.
        dry_area: Polygons of the dry reference surface.
        intercept: Intercept of Idso's baseline, in °C. For cotton, 1.49 is known only second-hand.
        slope: Slope of that baseline, in °C/kPa. For cotton, −2.09 is known only second-hand.
        canopy_height: Height of the crop, for jackson, in metres.
        wind_height: Height of the anemometer, in metres.
        canopy_resistance: Resistance of the well-watered crop in s/m. 0 is a wet surface.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        scheduler: Address of a Dask scheduler, as in tcp://HOST:8786, whose workers do the work.
            They must see the same files under the same paths.

    Returns:
        xr.DataArray: The index from 0 (no stress) to 1, with NaN off the canopy. Its `attrs` hold
            notes, output, method, relative, t_wet, t_dry, strata, cwsi_method, mean_cwsi, encoding,
            soil_removal.

    Raises:
        EvidenceError: The canopy or the references cannot support an index.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> index = geolwp.cwsi("demo/thermal.tif", "demo/canopy.tif")
        >>> float(index.min()), float(index.max())
        (0.0, 1.0)
    """

def plants(
    thermal: RasterLike,
    *,
    spacing: float | None = None,
    output: PathLike | None = None,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    crop_points: TableLike | None = None,
    clear_sky: bool = False,
    mixed_pixels: bool = False,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    reference: RasterLike | None = None,
    surface: RasterLike | None = None,
    bands: Mapping[str, str] | None = None,
    min_height: float | None = None,
    aligned: bool = False,
    align_method: Literal['auto', 'sift'] = 'auto',
    control_points: TableLike | None = None,
    max_shift: float = 10.0,
    max_rotation: float = 5.0,
    max_scale: float = 0.07,
    targets: TableLike | None = None,
    target_radius: float = 0.25,
    emissivity: float = 1.0,
    target_emissivity: float = 1.0,
    reflected_temp: float | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    crs: str | None = None,
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    canopy: RasterLike | TableLike | None = None,
    weather: TableLike | None = None,
    time: str | datetime | None = None,
    set: Mapping[str, float | RasterLike] | None = None,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
    timezone: str | None = None,
    max_gap: float = 120.0,
    method: Literal['auto', 'histogram', 'percentile', 'reference', 'idso', 'jackson'] = 'auto',
    strata: TableLike | None = None,
    strata_field: str | None = None,
    t_wet: float | None = None,
    t_dry: float | None = None,
    wet_area: TableLike | None = None,
    dry_area: TableLike | None = None,
    intercept: float | None = None,
    slope: float | None = None,
    canopy_height: float | None = None,
    wind_height: float = 2.0,
    canopy_resistance: float = 0.0,
) -> pd.DataFrame:
    r"""Number each tree, vine or length of row, with its cover, temperature and CWSI.

    Each polygon is a plant's share of the ground, up to the middle of the alleys, so the layer can
    be given as plots for this flight and later ones. Missing plants are marked.

    Args:
        thermal: Thermal mosaic, with temperatures as values.
        spacing: Metres from plant to plant, or of each length of row. Found for trees.
        output: A polygon for each plant, with its row and its number in the row.
        boundary: Field boundary. Nothing outside it is used.
        exclude: Polygons to leave out, such as ponds and sheds.
        crop_points: A few points on the crop, for a mosaic that cannot show which part is the crop.
            With a reference, place them on that.
        clear_sky: No cloud shaded the field, so a cool part that looks shaded is mapped.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        reference: RGB or multispectral mosaic, which shows where the plants are.
        surface: Surface model in metres, to tell trees from grass by height.
        bands: The reference's bands by number or name, as in red=3 nir=5, or red, green and blue.
        min_height: Least height of canopy, in metres. By default a quarter of the tall plants'.
        aligned: Trust that the thermal mosaic already lies exactly on the reference.
        align_method: How tie points are found: auto matches structure and falls back on SIFT; sift
            is SIFT and RANSAC alone, which seldom succeeds between heat and colour.
        control_points: Three or more features seen in both mosaics, for when no match is found:
            lines drawn from the thermal position to the true one, or a table of thermal_x,
            thermal_y, reference_x and reference_y.
        max_shift: Largest shift to search for, in metres.
        max_rotation: Largest rotation to search for, in degrees.
        max_scale: Largest difference of scale to search for: 0.07 is 7%.
        targets: Calibration targets: points or polygons with a temperature field, or a table of
            sensor and temperature pairs.
        target_radius: Radius of point targets that have no radius field, in metres.
        emissivity: Emissivity of the canopy; leaves have about 0.98.
        target_emissivity: Emissivity of the targets, if read with a contact thermometer.
        reflected_temp: Temperature of the sky as a thermal camera reads it, in °C.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        crs: CRS of a table's x and y columns, such as EPSG:32610.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        canopy: Canopy mask (1 is canopy) or polygons. Without it, the canopy is found.
        weather: Export of a weather logger.
        time: Time of the flight. Without a UTC offset, it is on the logger's own clock.
        set: Weather and other inputs, as in air_temp=33.5. They override the log. A model's input
            may also be a raster on any grid, as in soil_moisture=moisture.tif.
        date_order: How to read dates such as 03/04/2024, where more than one fits.
        timezone: The zone of the logger's clock, such as UTC-8, if the log does not state it.
            Needed only for a time with an offset.
        max_gap: The longest gap in the log to interpolate across, in minutes.
        method: CWSI's wet and dry references. histogram: means of the canopy's coolest and warmest
            5%. percentile: its 0.5 and 99.5 percentiles. reference: measured surfaces. idso: an
            empirical baseline. jackson: the energy balance. auto is the method whose options are
            given, or else histogram.
        strata: Varieties or fields, as polygons that each get their own histogram references.
        strata_field: Field that joins polygons into strata.
        t_wet: Temperature of the wet reference, in °C.
        t_dry: Temperature of the dry reference, in °C.
        wet_area: Polygons of the wet reference surface.
        dry_area: Polygons of the dry reference surface.
        intercept: Intercept of Idso's baseline, in °C. For cotton, 1.49 is known only second-hand.
        slope: Slope of that baseline, in °C/kPa. For cotton, −2.09 is known only second-hand.
        canopy_height: Height of the crop, for jackson, in metres.
        wind_height: Height of the anemometer, in metres.
        canopy_resistance: Resistance of the well-watered crop in s/m. 0 is a wet surface.

    Returns:
        pd.DataFrame: One row for each plant. Where one has no temperature, `reason` says why. Its
            `attrs` hold notes, method, relative, t_wet, t_dry, strata, cwsi_method, output, rows,
            plants, missing, row_spacing, plant_spacing, soil_removal.

    Raises:
        EvidenceError: The mosaic shows no rows, or the crop cannot be told from the ground.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> lengths = geolwp.plants("demo/thermal.tif", spacing=5)
        >>> lengths.name[0]
        'R1-P1'
    """

def weather(
    weather: TableLike,
    *,
    time: str | datetime | None = None,
    output: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
    timezone: str | None = None,
    max_gap: float = 120.0,
) -> WeatherResult:
    r"""Read a weather logger's export, and give the readings at a time.

    Headers and units are recognised and converted: temperatures to °C, humidity to %, pressure
    and VPD to kPa. Readings are interpolated between the rows on either side of the time. A time
    outside the log, or inside a long gap, is refused.

    Args:
        weather: The logger's export, as text or a workbook.
        time: The time of the flight, such as 2024-07-25 13:30. Without an offset, it is on the
            logger's own clock, which often ignores summer time.
        output: A table in standard columns: the readings at the time, or else the whole log.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        date_order: How to read dates such as 03/04/2024, where more than one fits.
        timezone: The zone of the logger's clock, such as UTC-8, if the log does not state it.
            Needed only for a time with an offset.
        max_gap: The longest gap in the log to interpolate across, in minutes.

    Returns:
        WeatherResult: The readings at the time asked for, and the whole log in standard units. Its
            fields hold notes, time, air_temp, humidity, vpd, pressure, solar, par, light, wind,
            soil_temp, soil_moisture, columns, rows, start, end, output, table.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> now = geolwp.weather("demo/simulated/weather.csv", time="2024-07-25 14:00")
        >>> 20 < now.air_temp < 45
        True
    """

def interpolate(
    points: TableLike,
    field: str,
    like: RasterLike,
    *,
    method: Literal['kriging', 'idw'] = 'kriging',
    output: PathLike | None = None,
    crs: str | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> xr.DataArray:
    r"""Make a surface from readings at points, such as a soil probe's.

    Readings at one place are averaged, and those off the raster are named and left out. The
    leave-one-out error is given beside that of the plain mean: unless it is clearly smaller, the
    surface shows no real pattern.

    Args:
        points: Table or point layer of one day's readings.
        field: The column to interpolate: soil_moisture, soil_temp, or any header.
        like: Raster whose grid the surface takes, usually the thermal mosaic.
        method: Ordinary kriging, or inverse distance weighting.
        output: The surface, in the standard unit if the column is a standard one.
        crs: CRS of x and y columns, such as EPSG:32610.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.

    Returns:
        xr.DataArray: The surface, on the grid of `like`. Its `attrs` hold notes, output, method,
            points, rmse, baseline_rmse.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> moisture = geolwp.interpolate(
        ...     "demo/simulated/soil_3.csv", "soil_moisture", "demo/thermal.tif"
        ... )
        >>> moisture.attrs["points"]
        40
    """

def plan(
    thermal: RasterLike,
    *,
    count: int = 12,
    reading: Literal['midday', 'predawn', 'stem'] = 'midday',
    spacing: float | None = None,
    output: PathLike | None = None,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    crop_points: TableLike | None = None,
    clear_sky: bool = False,
    mixed_pixels: bool = False,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    reference: RasterLike | None = None,
    surface: RasterLike | None = None,
    bands: Mapping[str, str] | None = None,
    min_height: float | None = None,
    aligned: bool = False,
    align_method: Literal['auto', 'sift'] = 'auto',
    control_points: TableLike | None = None,
    max_shift: float = 10.0,
    max_rotation: float = 5.0,
    max_scale: float = 0.07,
    targets: TableLike | None = None,
    target_radius: float = 0.25,
    emissivity: float = 1.0,
    target_emissivity: float = 1.0,
    reflected_temp: float | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    crs: str | None = None,
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    canopy: RasterLike | TableLike | None = None,
    weather: TableLike | None = None,
    time: str | datetime | None = None,
    set: Mapping[str, float | RasterLike] | None = None,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
    timezone: str | None = None,
    max_gap: float = 120.0,
) -> pd.DataFrame:
    r"""Choose where to take pressure-chamber readings, so that a few map the whole field.

    The places span the canopy's temperatures from the coolest to the warmest, are spread over the
    field, and lie in even crop away from its edges, where a phone's GPS error costs little. They
    are numbered in walking order. Fill in the empty column, and give the file to run as readings.

    Args:
        thermal: Thermal mosaic, with temperatures as values.
        count: Number of places. A map needs six readings, and is better from ten.
        reading: The kind of reading that you will take, which heads the empty column.
        spacing: Metres from vine to vine, to number them along their rows. Found for trees.
        output: The places: .csv or .xlsx for a field sheet, .gpx or .kml for a phone, or .gpkg.
        boundary: Field boundary. Nothing outside it is used.
        exclude: Polygons to leave out, such as ponds and sheds.
        crop_points: A few points on the crop, for a mosaic that cannot show which part is the crop.
            With a reference, place them on that.
        clear_sky: No cloud shaded the field, so a cool part that looks shaded is mapped.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        reference: RGB or multispectral mosaic, which shows where the plants are.
        surface: Surface model in metres, to tell trees from grass by height.
        bands: The reference's bands by number or name, as in red=3 nir=5, or red, green and blue.
        min_height: Least height of canopy, in metres. By default a quarter of the tall plants'.
        aligned: Trust that the thermal mosaic already lies exactly on the reference.
        align_method: How tie points are found: auto matches structure and falls back on SIFT; sift
            is SIFT and RANSAC alone, which seldom succeeds between heat and colour.
        control_points: Three or more features seen in both mosaics, for when no match is found:
            lines drawn from the thermal position to the true one, or a table of thermal_x,
            thermal_y, reference_x and reference_y.
        max_shift: Largest shift to search for, in metres.
        max_rotation: Largest rotation to search for, in degrees.
        max_scale: Largest difference of scale to search for: 0.07 is 7%.
        targets: Calibration targets: points or polygons with a temperature field, or a table of
            sensor and temperature pairs.
        target_radius: Radius of point targets that have no radius field, in metres.
        emissivity: Emissivity of the canopy; leaves have about 0.98.
        target_emissivity: Emissivity of the targets, if read with a contact thermometer.
        reflected_temp: Temperature of the sky as a thermal camera reads it, in °C.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        crs: CRS of a table's x and y columns, such as EPSG:32610.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        canopy: Canopy mask (1 is canopy) or polygons. Without it, the canopy is found.
        weather: Export of a weather logger.
        time: Time of the flight. Without a UTC offset, it is on the logger's own clock.
        set: Weather and other inputs, as in air_temp=33.5. They override the log. A model's input
            may also be a raster on any grid, as in soil_moisture=moisture.tif.
        date_order: How to read dates such as 03/04/2024, where more than one fits.
        timezone: The zone of the logger's clock, such as UTC-8, if the log does not state it.
            Needed only for a time with an offset.
        max_gap: The longest gap in the log to interpolate across, in minutes.

    Returns:
        pd.DataFrame: A point for each place, with its canopy temperature, and its row and plant
            where known. Its `attrs` hold notes, output, places, coolest, warmest, walk.

    Raises:
        EvidenceError: The crop cannot be found, or has no room for so many places.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> places = geolwp.plan("demo/thermal.tif", count=8, output="sheet.csv")
        >>> places["place"].tolist()
        [1, 2, 3, 4, 5, 6, 7, 8]
    """

def samples(
    points: TableLike | None = None,
    thermal: RasterLike | None = None,
    *,
    flights: TableLike | None = None,
    flight: str | None = None,
    output: PathLike | None = None,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    crop_points: TableLike | None = None,
    clear_sky: bool = False,
    mixed_pixels: bool = False,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    reference: RasterLike | None = None,
    surface: RasterLike | None = None,
    bands: Mapping[str, str] | None = None,
    min_height: float | None = None,
    aligned: bool = False,
    align_method: Literal['auto', 'sift'] = 'auto',
    control_points: TableLike | None = None,
    max_shift: float = 10.0,
    max_rotation: float = 5.0,
    max_scale: float = 0.07,
    targets: TableLike | None = None,
    target_radius: float = 0.25,
    emissivity: float = 1.0,
    target_emissivity: float = 1.0,
    reflected_temp: float | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    crs: str | None = None,
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    canopy: RasterLike | TableLike | None = None,
    soil: TableLike | None = None,
    stage: str | None = None,
    weather: TableLike | None = None,
    time: str | datetime | None = None,
    set: Mapping[str, float | RasterLike] | None = None,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
    timezone: str | None = None,
    max_gap: float = 120.0,
    reading: Literal['midday', 'predawn', 'stem'] | None = None,
    radius: float | None = None,
    method: Literal['auto', 'histogram', 'percentile', 'reference', 'idso', 'jackson'] = 'auto',
    strata: TableLike | None = None,
    strata_field: str | None = None,
    t_wet: float | None = None,
    t_dry: float | None = None,
    wet_area: TableLike | None = None,
    dry_area: TableLike | None = None,
    intercept: float | None = None,
    slope: float | None = None,
    canopy_height: float | None = None,
    wind_height: float = 2.0,
    canopy_resistance: float = 0.0,
) -> pd.DataFrame:
    r"""Join pressure-chamber readings with canopy temperature, soil and weather.

    Makes the table that train takes, for one flight or a season. Each mosaic is aligned,
    calibrated and cleared of soil as in run, and the table records how: give both tools the same
    options. Every dropped point is listed with its reason.

    Args:
        points: Water potentials with positions. A flight column, or dates, let one sheet hold a
            whole season.
        thermal: Thermal mosaic, with temperatures as values.
        flights: One row a flight, with the columns flight and thermal. A column named like an
            option or a weather input gives it for that flight. Paths count from the table's folder.
        flight: Name of a single flight. By default its time.
        output: The training table.
        boundary: Field boundary. Nothing outside it is used.
        exclude: Polygons to leave out, such as ponds and sheds.
        crop_points: A few points on the crop, for a mosaic that cannot show which part is the crop.
            With a reference, place them on that.
        clear_sky: No cloud shaded the field, so a cool part that looks shaded is mapped.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        reference: RGB or multispectral mosaic, which shows where the plants are.
        surface: Surface model in metres, to tell trees from grass by height.
        bands: The reference's bands by number or name, as in red=3 nir=5, or red, green and blue.
        min_height: Least height of canopy, in metres. By default a quarter of the tall plants'.
        aligned: Trust that the thermal mosaic already lies exactly on the reference.
        align_method: How tie points are found: auto matches structure and falls back on SIFT; sift
            is SIFT and RANSAC alone, which seldom succeeds between heat and colour.
        control_points: Three or more features seen in both mosaics, for when no match is found:
            lines drawn from the thermal position to the true one, or a table of thermal_x,
            thermal_y, reference_x and reference_y.
        max_shift: Largest shift to search for, in metres.
        max_rotation: Largest rotation to search for, in degrees.
        max_scale: Largest difference of scale to search for: 0.07 is 7%.
        targets: Calibration targets: points or polygons with a temperature field, or a table of
            sensor and temperature pairs.
        target_radius: Radius of point targets that have no radius field, in metres.
        emissivity: Emissivity of the canopy; leaves have about 0.98.
        target_emissivity: Emissivity of the targets, if read with a contact thermometer.
        reflected_temp: Temperature of the sky as a thermal camera reads it, in °C.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        crs: CRS of a table's x and y columns, such as EPSG:32610.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        canopy: Canopy mask (1 is canopy) or polygons. Without it, the canopy is found.
        soil: Soil probe readings with positions. Moisture and temperature are interpolated.
        stage: Growth stage, for a model that is trained by stage.
        weather: Export of a weather logger.
        time: Time of the flight. Without a UTC offset, it is on the logger's own clock.
        set: Weather and other inputs, as in air_temp=33.5. They override the log. A model's input
            may also be a raster on any grid, as in soil_moisture=moisture.tif.
        date_order: How to read dates such as 03/04/2024, where more than one fits.
        timezone: The zone of the logger's clock, such as UTC-8, if the log does not state it.
            Needed only for a time with an offset.
        max_gap: The longest gap in the log to interpolate across, in minutes.
        reading: The kind of reading to use: midday leaf, predawn leaf, or stem. They are never
            pooled. By default the kind that the sheet holds, or midday if it holds several.
        radius: Canopy within this many metres of a reading is averaged. By default it follows the
            row spacing, and the sheet's accuracy column or else a phone's 2.5 m.
        method: CWSI's wet and dry references. histogram: means of the canopy's coolest and warmest
            5%. percentile: its 0.5 and 99.5 percentiles. reference: measured surfaces. idso: an
            empirical baseline. jackson: the energy balance. auto is the method whose options are
            given, or else histogram.
        strata: Varieties or fields, as polygons that each get their own histogram references.
        strata_field: Field that joins polygons into strata.
        t_wet: Temperature of the wet reference, in °C.
        t_dry: Temperature of the dry reference, in °C.
        wet_area: Polygons of the wet reference surface.
        dry_area: Polygons of the dry reference surface.
        intercept: Intercept of Idso's baseline, in °C. For cotton, 1.49 is known only second-hand.
        slope: Slope of that baseline, in °C/kPa. For cotton, −2.09 is known only second-hand.
        canopy_height: Height of the crop, for jackson, in metres.
        wind_height: Height of the anemometer, in metres.
        canopy_resistance: Resistance of the well-watered crop in s/m. 0 is a wet surface.

    Returns:
        pd.DataFrame: One row for each reading that was kept. Its `attrs` hold notes, output,
            samples, dropped.

    Raises:
        EvidenceError: No reading is left.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> table = geolwp.samples(
        ...     "demo/simulated/readings.csv",
        ...     "demo/thermal.tif",
        ...     canopy="demo/canopy.tif",
        ...     flight="2024-07-25",
        ... )
        >>> bool(table["lwp"].corr(table["canopy_temp"]) < -0.5)
        True
    """

def train(
    table: TableLike,
    *,
    target: str = 'lwp',
    features: Sequence[str] | None = None,
    group: str | None = None,
    stage_column: str | None = None,
    classes: str | Sequence[float] | None = None,
    method: Literal['pso', 'pso-paper', 'untuned', 'linear', 'cwsi'] = 'pso',
    output: PathLike | None = None,
    report: PathLike | None = None,
    validation_table: TableLike | None = None,
    test_table: TableLike | None = None,
    gamma: float = 300.0,
    sigma2: float = 0.2,
    particles: int = 30,
    iterations: int = 50,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> TrainResult:
    r"""Train a model of leaf water potential on field samples.

    The model is an LS-SVM that a particle swarm tunes. Its error is measured on flights that
    neither the fit nor the tuning saw, beside simpler methods and the weather alone. The verdict
    says first whether it can tell one plant from another.

    Args:
        table: Samples, one a row.
        target: Column to predict. A water potential is converted to negative MPa.
        features: Input columns. By default, the standard columns that the table has.
        group: Column whose groups are held out whole. By default `flight`, or else `date`.
        stage_column: Column of growth stages, to fit one model for each.
        classes: Stress classes: cotton (midday leaves); almond, prune, walnut or wine-grape (midday
            stems); or your own limits, such as -0.8,-1.2,-1.6 in MPa or 0.3,0.6 for CWSI. Without
            any, classes are plain ranges that pass no judgement.
        method: pso tunes a width for each input and a linear term as well as γ and σ²; pso-paper
            tunes only γ and σ²; untuned takes them as given; linear and cwsi are regressions on the
            inputs and on CWSI alone.
        output: Model file.
        report: Page on how well the model does. By default beside the model file.
        validation_table: Further samples to score every method on.
        test_table: A second such table, for example from another site or year.
        gamma: γ of the untuned LS-SVM.
        sigma2: σ² of the untuned LS-SVM.
        particles: Size of the swarm.
        iterations: Number of the swarm's moves.
        seed: Seed of the swarm.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.

    Returns:
        TrainResult: The model, with its scores on samples that it has not seen. Its fields hold
            notes, verdict, output, report, method, target, features, samples, validation,
            interval_half_width, skill, comparison, inputs, stages, model.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> result = geolwp.train("demo/simulated/season.csv", iterations=5, output="model.json")
        >>> result.validation.rmse < result.validation.baseline_rmse
        True
    """

def evaluate(
    model: PathLike,
    table: TableLike,
    *,
    stage: str | None = None,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> EvaluateResult:
    r"""Score a model against measured water potentials.

    Every complete row counts, also those outside the model's range.

    Args:
        model: Model file from train.
        table: Samples that the model was not trained on, with its inputs and its target.
        stage: Growth stage, for a model that is trained by stage.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.

    Returns:
        EvaluateResult: The model's errors on the table, in MPa. Its fields hold notes, rmse, r2,
            bias, samples, baseline_rmse, interval_coverage, out_of_range.

    Raises:
        ModelError: The model is damaged, or does not suit the table.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> scores = geolwp.evaluate("demo/simulated/model.json", "demo/simulated/samples.csv")
        >>> scores.rmse < scores.baseline_rmse
        True
    """

def predict(
    model: PathLike,
    table: TableLike,
    *,
    stage: str | None = None,
    output: PathLike | None = None,
    extrapolate: bool = False,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    r"""Predict leaf water potential for the rows of a table.

    Adds `predicted`, the 90% interval `lower` to `upper`, and `in_range`. Rows outside the model's
    range are left empty.

    Args:
        model: Model file from train.
        table: Table with a column for each of the model's inputs.
        stage: Growth stage, for a model that is trained by stage.
        output: The table with the added columns.
        extrapolate: Give values outside the model's range too. There they drift towards the mean of
            the samples, and can hide severe stress.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.

    Returns:
        pd.DataFrame: The table, with each row's prediction and interval. Its `attrs` hold notes,
            output, rows, predicted, out_of_range.

    Raises:
        ModelError: The model is damaged, or does not suit the table.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> table = geolwp.predict("demo/simulated/model.json", "demo/simulated/samples.csv")
        >>> table.attrs["predicted"] > 0
        True
    """

def map(
    model: PathLike,
    thermal: RasterLike,
    canopy: RasterLike | TableLike | None = None,
    *,
    output: PathLike | None = None,
    lower: PathLike | None = None,
    upper: PathLike | None = None,
    boundary: TableLike | None = None,
    exclude: TableLike | None = None,
    crop_points: TableLike | None = None,
    clear_sky: bool = False,
    mixed_pixels: bool = False,
    weather: TableLike | None = None,
    time: str | datetime | None = None,
    set: Mapping[str, float | RasterLike] | None = None,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
    timezone: str | None = None,
    max_gap: float = 120.0,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    crs: str | None = None,
    soil: TableLike | None = None,
    stage: str | None = None,
    classes: str | Sequence[float] | None = None,
    smooth: float | None = None,
    camera_accuracy: float = 5.0,
    extrapolate: bool = False,
    method: Literal['auto', 'histogram', 'percentile', 'reference', 'idso', 'jackson'] = 'auto',
    strata: TableLike | None = None,
    strata_field: str | None = None,
    t_wet: float | None = None,
    t_dry: float | None = None,
    wet_area: TableLike | None = None,
    dry_area: TableLike | None = None,
    intercept: float | None = None,
    slope: float | None = None,
    canopy_height: float | None = None,
    wind_height: float = 2.0,
    canopy_resistance: float = 0.0,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
    scheduler: str | None = None,
) -> xr.DataArray:
    r"""Map leaf water potential with a trained model.

    Canopy temperature comes from the mosaic, and so does CWSI if the model takes it. Canopy
    outside the model's range gets no value, and a flight that is outside as a whole is refused.

    Args:
        model: Model file from train.
        thermal: Thermal mosaic, with temperatures as values.
        canopy: Canopy mask (1 is canopy) or polygons. Without it, the canopy is found.
        output: Leaf water potential of the canopy, in MPa.
        lower: The dry end of each pixel's 90% interval.
        upper: The wet end of that interval.
        boundary: Field boundary. Nothing outside it is used.
        exclude: Polygons to leave out, such as ponds and sheds.
        crop_points: A few points on the crop, for a mosaic that cannot show which part is the crop.
            With a reference, place them on that.
        clear_sky: No cloud shaded the field, so a cool part that looks shaded is mapped.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        weather: Export of a weather logger.
        time: Time of the flight. Without a UTC offset, it is on the logger's own clock.
        set: Weather and other inputs, as in air_temp=33.5. They override the log. A model's input
            may also be a raster on any grid, as in soil_moisture=moisture.tif.
        date_order: How to read dates such as 03/04/2024, where more than one fits.
        timezone: The zone of the logger's clock, such as UTC-8, if the log does not state it.
            Needed only for a time with an offset.
        max_gap: The longest gap in the log to interpolate across, in minutes.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        crs: CRS of a table's x and y columns, such as EPSG:32610.
        soil: Soil probe readings with positions. Moisture and temperature are interpolated.
        stage: Growth stage, for a model that is trained by stage.
        classes: Stress classes: cotton (midday leaves); almond, prune, walnut or wine-grape (midday
            stems); or your own limits, such as -0.8,-1.2,-1.6 in MPa or 0.3,0.6 for CWSI. Without
            any, classes are plain ranges that pass no judgement.
        smooth: Average the canopy's temperature within this radius in metres, as samples do.
            Without it, only uneven leaves are averaged, within 0.75 m.
        camera_accuracy: How many °C an uncalibrated mosaic may be off, which widens the interval.
            Lower it if other software has calibrated the mosaic.
        extrapolate: Give values outside the model's range too. There they drift towards the mean of
            the samples, and can hide severe stress.
        method: CWSI's wet and dry references. histogram: means of the canopy's coolest and warmest
            5%. percentile: its 0.5 and 99.5 percentiles. reference: measured surfaces. idso: an
            empirical baseline. jackson: the energy balance. auto is the method whose options are
            given, or else histogram.
        strata: Varieties or fields, as polygons that each get their own histogram references.
        strata_field: Field that joins polygons into strata.
        t_wet: Temperature of the wet reference, in °C.
        t_dry: Temperature of the dry reference, in °C.
        wet_area: Polygons of the wet reference surface.
        dry_area: Polygons of the dry reference surface.
        intercept: Intercept of Idso's baseline, in °C. For cotton, 1.49 is known only second-hand.
        slope: Slope of that baseline, in °C/kPa. For cotton, −2.09 is known only second-hand.
        canopy_height: Height of the crop, for jackson, in metres.
        wind_height: Height of the anemometer, in metres.
        canopy_resistance: Resistance of the well-watered crop in s/m. 0 is a wet surface.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.
        scheduler: Address of a Dask scheduler, as in tcp://HOST:8786, whose workers do the work.
            They must see the same files under the same paths.

    Returns:
        xr.DataArray: Water potential in MPa, with NaN where none is given. Its coordinate `status`
            says why. Its `attrs` hold notes, output, reading, mean_lwp, interval_half_width,
            camera_error, out_of_range, hotter, mapped_area, unmapped_area, lookup_error, shares,
            encoding, soil_removal.

    Raises:
        ModelError: The model is damaged, or does not suit this flight.
        EvidenceError: The flight cannot support a map.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> lwp = geolwp.map(
        ...     "demo/simulated/model.json",
        ...     "demo/thermal.tif",
        ...     "demo/canopy.tif",
        ...     soil="demo/simulated/soil_3.csv",
        ...     weather="demo/simulated/weather.csv",
        ...     time="2024-07-25 14:00",
        ... )
        >>> -2.5 < float(lwp.mean()) < -1
        True
    """

def classify(
    lwp: RasterLike | None = None,
    *,
    cwsi: RasterLike | None = None,
    canopy: RasterLike | None = None,
    classes: str | Sequence[float] | None = None,
    output: PathLike | None = None,
) -> xr.DataArray:
    r"""Sort a map of water potential or of the stress index into classes.

    Classes that were named at training or mapping are used unless others are given. CWSI gets five
    even steps, each at least 1 °C wide if the index is relative. A value on a limit belongs to the
    drier class.

    Args:
        lwp: Map of water potential, in negative MPa.
        cwsi: Map of the crop water stress index.
        canopy: The canopy mask of a CWSI map, to show the ground that is not judged.
        classes: Stress classes: cotton (midday leaves); almond, prune, walnut or wine-grape (midday
            stems); or your own limits, such as -0.8,-1.2,-1.6 in MPa or 0.3,0.6 for CWSI. Without
            any, classes are plain ranges that pass no judgement.
        output: Classes from 1 (wettest) up; 100 is outside the model's range, 101 hotter than
            trained, and 102 not judged.

    Returns:
        xr.DataArray: The class of each pixel, from 1 for the wettest. Its `attrs` hold notes,
            output, quantity, scheme, shares.

    Raises:
        RasterError: Other software has dropped the map's status band.
        EvidenceError: The mosaic has stripes that cannot be removed.
        ModelError: The classes are for another kind of reading.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> classes = geolwp.classify("demo/lwp.tif", classes=[-1.5, -2.0])
        >>> classes.dtype
        dtype('uint8')
    """

def zones(
    lwp: RasterLike | None = None,
    *,
    cwsi: RasterLike | None = None,
    canopy: RasterLike | None = None,
    classes: str | Sequence[float] | None = None,
    boundary: TableLike | None = None,
    output: PathLike | None = None,
    scouting: PathLike | None = None,
    rates: Sequence[float] | None = None,
    blocks: TableLike | None = None,
    us_units: bool = False,
    cell_size: float | None = None,
    min_area: float | None = None,
) -> pd.DataFrame:
    r"""Divide the cropped ground into a few zones that an irrigation system can act on.

    Zones follow the rows, and differ by more than noise and camera error, so a uniform field is one
    zone. Stressed patches that are too small for a zone become places to scout. With rates every
    zone gets one: the driest class's if it is hotter than trained, and that of the field's mean if
    it cannot be judged. A relative index gives no rates to a field that is all alike, as it cannot
    tell a wet one from a dry one.

    Args:
        lwp: Map of water potential, in negative MPa.
        cwsi: Map of the crop water stress index.
        canopy: The canopy mask of a CWSI map, to show the ground that is not judged.
        classes: Stress classes: cotton (midday leaves); almond, prune, walnut or wine-grape (midday
            stems); or your own limits, such as -0.8,-1.2,-1.6 in MPa or 0.3,0.6 for CWSI. Without
            any, classes are plain ranges that pass no judgement.
        boundary: Field boundary, to cut the zones by.
        output: Numbered zones with their class, mean, hectares and rate. A name ending in .kml or
            .kmz gives a styled map for a phone, and .zip a prescription Shapefile in WGS 84.
        scouting: Points at the places to scout, the worst first.
        rates: A rate for each class, wettest first, in the unit of your controller. Totals take
            them as millimetres. CWSI gets as many classes as there are rates.
        blocks: Valve blocks or pivot sectors, as polygons. Each becomes one zone.
        us_units: Report in bars, acres and °F, and take rates as inches.
        cell_size: Side of the cells that zones are made of, in metres. No zone is narrower than
            two. By default 2 to 10, by the size of the map.
        min_area: Smallest zone, in m². By default 2% of the cropped ground, and at least 100.

    Returns:
        pd.DataFrame: A GeoDataFrame with one row for each zone. Its `attrs` hold notes, zones,
            hectares, quantity, scheme, mean, uniform, not_judged, places_to_scout, cell_size,
            min_area, gradient_removed, water, rates_withheld, output.

    Raises:
        RasterError: Other software has dropped the map's status band.
        EvidenceError: The map cannot support rates.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        VectorError: A layer is unreadable, or does not hold what is needed.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> zones = geolwp.zones("demo/lwp.tif", rates=[0, 5, 10, 20, 30])
        >>> float(zones["rate"].max()) <= 30
        True
    """

def plots(
    plots: TableLike,
    *,
    run: PathLike | None = None,
    thermal: RasterLike | None = None,
    canopy: RasterLike | TableLike | None = None,
    cwsi: RasterLike | None = None,
    lwp: RasterLike | None = None,
    classes: str | Sequence[float] | None = None,
    output: PathLike | None = None,
    mixed_pixels: bool = False,
    destripe: bool = True,
    stripes: Literal['auto', 'camera', 'field'] = 'auto',
    band: int | None = None,
    unit: Literal['auto', 'celsius', 'kelvin', 'centikelvin', 'fahrenheit'] = 'auto',
    scale: float | None = None,
    offset: float | None = None,
) -> pd.DataFrame:
    r"""Give each plot's canopy cover, temperature, CWSI, leaf water potential and class shares.

    Pixels on a plot's edge count by the share of them that is inside, and means weigh the crop's
    area, however few of its pixels are pure. A plot more than 20% outside
    the model's range has no mean LWP. Cover is that of the plants' outlines, unless the canopy is
    given as a mask: a mask of pure pixels understates it.

    Args:
        plots: Plots, blocks or single trees, as polygons.
        run: A folder that run wrote, instead of the separate rasters.
        thermal: Thermal mosaic, with temperatures as values.
        canopy: Canopy mask (1 is canopy) or polygons. Without it, the canopy is found.
        cwsi: Map of the crop water stress index.
        lwp: Map of water potential, in negative MPa.
        classes: Stress classes: cotton (midday leaves); almond, prune, walnut or wine-grape (midday
            stems); or your own limits, such as -0.8,-1.2,-1.6 in MPa or 0.3,0.6 for CWSI. Without
            any, classes are plain ranges that pass no judgement.
        output: The plots' own attributes and their statistics, as a table or a vector layer.
        mixed_pixels: Remove no soil, and label the result so. For pixels too coarse to show plants.
        destripe: Remove the stripes that are shown to be the camera's.
        stripes: What bands are, where the mosaic cannot tell: the camera's, which are removed, or
            the field's, which stay. With auto such bands are shown, and no rates are given.
        band: Thermal band, if it is not evident.
        unit: Unit of the mosaic's values, if not told by their range.
        scale: Scale of other encodings, in °C = value × scale + offset.
        offset: Offset of other encodings, in °C = value × scale + offset.

    Returns:
        pd.DataFrame: One row for each plot. Its `attrs` hold notes, output, plots, cover_of,
            classes.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        RasterError: A raster is unreadable, or does not hold what is needed.
        VectorError: A layer is unreadable, or does not hold what is needed.
        OutputError: An output cannot be written.

    Example:
        With the simulated field that `geolwp.demo()` writes:

        >>> import geolwp
        >>> table = geolwp.plots("demo/simulated/plots.geojson", run="demo")
        >>> len(table)
        3
    """

def spectra_import(
    table: TableLike | None = None,
    *,
    files: Sequence[PathLike] | None = None,
    folder: PathLike | None = None,
    potentials: TableLike | None = None,
    potentials_id: str | None = None,
    target: str = 'lwp',
    output: PathLike | None = None,
    crop: Sequence[float] = (400, 950),
    step: float | None = None,
    reflectance: Literal['auto', 'percent', 'fraction'] = 'auto',
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    r"""Gather leaf spectra and their water potentials in one table.

    Reads wide and long tables, and the files of CID CI-710s, ASD, SVC and Spectral Evolution
    instruments. The result has a row for each spectrum, and a column of reflectance from 0 to 1
    for each wavelength.

    Args:
        table: Table of spectra, with headers such as 780, or with sample, wavelength and
            reflectance columns.
        files: Instrument files: .asd, .sig, .sed, or CI-710s .csv.
        folder: Folder of such files.
        potentials: Measured water potentials, with sample ids. Its other columns come along.
        potentials_id: Its column of ids, which match the spectra's ids, tags or file names.
        target: Its column of water potentials, which becomes `lwp` in MPa.
        output: Table of spectra.
        crop: First and last wavelength to keep, in nm.
        step: Step of the grid in nm. By default that of the spectra if they share one, or else 1.
        reflectance: Whether a table is in percent or fractions.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.

    Returns:
        pd.DataFrame: One row a leaf, and one column a wavelength. Its `attrs` hold notes, output,
            spectra, with_potential, bands, first_wavelength, last_wavelength, refused.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> from geolwp.simulation.leaves import simulate_leaves
        >>> table = geolwp.spectra_import(
        ...     table=simulate_leaves(seed=0, samples=60, bands=120), crop=[450, 900]
        ... )
        >>> table.attrs["spectra"]
        60
    """

def spectra_select(
    table: TableLike,
    *,
    band_count: int = 10,
    threshold: float | str | None = None,
    output: PathLike | None = None,
    plot: PathLike | None = None,
    reflectance: Literal['auto', 'percent', 'fraction'] = 'auto',
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    target: str = 'lwp',
    management: str | None = None,
    attributes: Sequence[str] | None = None,
    distinct: bool = False,
    crop: Sequence[float] | None = None,
    median: int | None = None,
    savgol: int | None = None,
    derivative: int = 0,
    snv: bool = False,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
) -> pd.DataFrame:
    r"""Rank the bands of leaf spectra by their correlation with water potential.

    The spectra are median-filtered first. The ranking is for reading: spectra-train makes its own
    inside each fold, since bands that are chosen on all the samples flatter a model.

    Args:
        table: Spectra with their water potentials.
        band_count: How many of the best to select, if no threshold is given.
        threshold: Take the bands whose |r| reaches this: a number, irrigated (0.30), rainfed
            (0.47), or paper for the one that fits each management.
        output: Every band's rank, its r, and whether it is selected.
        plot: Picture of correlation against wavelength. By default beside the ranking.
        reflectance: Whether a table is in percent or fractions.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        target: Column of water potentials.
        management: Column whose values, such as irrigated and rainfed, are treated apart.
        attributes: Columns that compete with the bands, such as date, genotype and repetition.
        distinct: Skip a band that nearly duplicates a better one, as neighbours do.
        crop: First and last wavelength to use, in nm. By default all.
        median: Order of the median filter, in bands. 1 is none. By default 4, or none for bands
            that are over 5 nm apart.
        savgol: Window of a Savitzky–Golay filter: an odd number of bands.
        derivative: Derivative that this filter takes: 0, 1 or 2.
        snv: Standardize each spectrum (SNV), which removes brightness.
        date_order: How to read dates such as 03/04/2024, where more than one fits.

    Returns:
        pd.DataFrame: The bands, best first. Its `attrs` hold notes, output, plot, samples,
            features, best_r.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> from geolwp.simulation.leaves import simulate_leaves
        >>> bands = geolwp.spectra_select(
        ...     simulate_leaves(seed=0, samples=60, bands=120), band_count=3
        ... )
        >>> bands.attrs["samples"]
        60
    """

def spectra_train(
    table: TableLike,
    *,
    group: str | None = None,
    methods: Sequence[Literal['mlp', 'tree', 'forest', 'knn', 'pls', 'lssvm']] = ('mlp', 'tree', 'forest', 'knn', 'pls', 'lssvm'),
    band_count: Sequence[int] = (5, 10, 20),
    threshold: float | str | None = None,
    classes: str | Sequence[float] = 'coffee',
    output: PathLike | None = None,
    report: PathLike | None = None,
    folds: int = 5,
    repeats: int = 1,
    smote: bool = False,
    seed: int = 0,
    reflectance: Literal['auto', 'percent', 'fraction'] = 'auto',
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    target: str = 'lwp',
    management: str | None = None,
    attributes: Sequence[str] | None = None,
    distinct: bool = False,
    crop: Sequence[float] | None = None,
    median: int | None = None,
    savgol: int | None = None,
    derivative: int = 0,
    snv: bool = False,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
) -> SpectraTrainResult:
    r"""Train models of water potential on leaf spectra, and keep the best.

    The choice of bands, the tuning and the choice of the winner are all repeated inside each
    fold, so the error is that of leaves which had no part in any of them. It stands beside a
    trivial baseline.

    Args:
        table: Spectra with their water potentials.
        group: Column whose groups are held out whole, such as date. By default `plant`, if there is
            one.
        methods: Methods to compare. pls reads the whole spectrum, and the others the best bands.
        band_count: Numbers of best bands to try.
        threshold: Take the bands whose |r| reaches this: a number, irrigated (0.30), rainfed
            (0.47), or paper for the one that fits each management.
        classes: coffee (predawn: -0.5, -1.5, -2.5 and -3.5 MPa), or your own limits in MPa.
        output: Model file.
        report: Page on how well the models do. By default beside the model file.
        folds: Number of folds.
        repeats: How often to validate, each time with new folds. The paper has 30 runs.
        smote: Even out the classes with synthetic samples before a classifier is fitted.
        seed: Seed of the folds and the models.
        reflectance: Whether a table is in percent or fractions.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.
        target: Column of water potentials.
        management: Column whose values, such as irrigated and rainfed, are treated apart.
        attributes: Columns that compete with the bands, such as date, genotype and repetition.
        distinct: Skip a band that nearly duplicates a better one, as neighbours do.
        crop: First and last wavelength to use, in nm. By default all.
        median: Order of the median filter, in bands. 1 is none. By default 4, or none for bands
            that are over 5 nm apart.
        savgol: Window of a Savitzky–Golay filter: an odd number of bands.
        derivative: Derivative that this filter takes: 0, 1 or 2.
        snv: Standardize each spectrum (SNV), which removes brightness.
        date_order: How to read dates such as 03/04/2024, where more than one fits.

    Returns:
        SpectraTrainResult: The model, with its scores on leaves that it has not seen. Its fields
            hold notes, verdict, output, report, method, target, features, samples, validation,
            interval_half_width, comparison, managements, model, trained.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> from geolwp.simulation.leaves import simulate_leaves
        >>> result = geolwp.spectra_train(
        ...     simulate_leaves(seed=0, samples=60, bands=120), methods=["pls"]
        ... )
        >>> result.samples
        60
    """

def spectra_predict(
    model: PathLike,
    table: TableLike,
    *,
    management: str | None = None,
    output: PathLike | None = None,
    extrapolate: bool = False,
    date_order: Literal['day-first', 'month-first', 'year-first'] | None = None,
    reflectance: Literal['auto', 'percent', 'fraction'] = 'auto',
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    r"""Predict water potential from leaf spectra.

    Gives `predicted`, the 90% interval `lower` to `upper`, `in_range`, the value's `class` and
    `class_name`, and the best classifier's own `vote`. Spectra that are unlike the training leaves
    are left empty. A point layer keeps its geometry.

    Args:
        model: Model file from spectra-train.
        table: Spectra that cover the model's wavelengths, in any form that spectra-import reads.
        management: Management of all the spectra, for a model that is trained by management. By
            default each row's own.
        output: The table without its bands, and with the added columns.
        extrapolate: Give values outside the model's range too. There they drift towards the mean of
            the samples, and can hide severe stress.
        date_order: How to read dates such as 03/04/2024, where more than one fits.
        reflectance: Whether a table is in percent or fractions.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.
        units: The unit of a column whose header does not give it, as in lwp=bar or air_temp=F.

    Returns:
        pd.DataFrame: One row a leaf, with its prediction and interval. Its `attrs` hold notes,
            output, rows, predicted, out_of_range.

    Raises:
        ModelError: The model is damaged, or does not suit the spectra.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> from geolwp.simulation.leaves import simulate_leaves
        >>> leaves = simulate_leaves(seed=0, samples=60, bands=120)
        >>> _ = geolwp.spectra_train(leaves, methods=["pls"], output="spectral.json")
        >>> len(geolwp.spectra_predict("spectral.json", leaves))
        60
    """

def tea_features(
    images: PathLike,
    *,
    pixels_per_mm: float | None = None,
    output: PathLike | None = None,
    report: PathLike | None = None,
    colour_limits: Sequence[float] | None = None,
) -> pd.DataFrame:
    r"""Measure the size, shape, colour and texture of leaves in photographs.

    Each leaf is cut out from its paper first. A photograph that cannot be used gets a row with
    the reason.

    Args:
        images: Folder of photographs of leaves on plain paper. Subfolders are read too.
        pixels_per_mm: Pixels in a millimetre on the paper. Without it, sizes are in pixels.
        output: Table with a row for each leaf.
        report: Page with the results and thumbnails. By default beside the output.
        colour_limits: The saturation peaks, on 0–255, that part colour categories 3, 2 and 1. By
            default 170 and 200.

    Returns:
        pd.DataFrame: One row for each leaf that was found. Its `attrs` hold notes, output, report,
            photographs, leaves, unusable, unit.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> table = geolwp.tea_features("leaves", pixels_per_mm=2.0)
        >>> table.attrs["unit"]
        'mm'
    """

def tea_train(
    images: PathLike,
    *,
    learn: Literal['classes', 'health'] = 'classes',
    method: Literal['auto', 'hybrid', 'cnn', 'mlp'] = 'auto',
    backbone: str = 'none',
    output: PathLike | None = None,
    report: PathLike | None = None,
    test_images: PathLike | None = None,
    healthy: str = 'healthy',
    feature_set: Literal['selected', 'texture', 'paper'] = 'selected',
    feature_count: int = 29,
    epochs: int = 100,
    batch: int = 50,
    learning_rate: float = 0.001,
    grid_search: bool = False,
    seed: int = 0,
) -> TeaTrainResult:
    r"""Train a model of leaf health or disease on photographs.

    The model sees each leaf without its background. It is scored on a fifth of the leaves, which
    it has never seen, beside each of its branches alone and a guess from the background.

    Args:
        images: Folder with a subfolder of photographs for each class, such as healthy.
        learn: classes learns each subfolder's name; health joins all but the healthy one.
        method: hybrid joins an image network and an MLP on the features; cnn and mlp are each of
            them alone. All but mlp need the tea extra. auto is hybrid where that is installed.
        backbone: The image network. none is a small CNN that is trained from scratch. A pretrained
            DINOv2 or timm ResNet is given by its folder, or its name on Hugging Face, such as
            facebook/dinov2-small.
        output: Model file.
        report: Page on how well the model does. By default beside the model file.
        test_images: A second such folder to score the model on, as from another camera or estate.
        healthy: Name of the subfolder of healthy leaves.
        feature_set: selected chooses among texture, colour and shape; texture among the 75 texture
            features only; paper takes the paper's 29.
        feature_count: Number of features to choose.
        epochs: Most passes over the leaves. Training stops earlier when it gains no more.
        batch: Leaves in a step.
        learning_rate: Size of a step.
        grid_search: Also try half the batch, and 0.3 and 3 times the learning rate.
        seed: Seed of the split and the training.

    Returns:
        TeaTrainResult: The model, with its scores on leaves that it has not seen. Its fields hold
            notes, verdict, output, report, method, backbone, classes, features, samples, epoch,
            batch, learning_rate, validation, answered, comparison, test, held_out, model.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> result = geolwp.tea_train("leaves", learn="health", method="mlp", epochs=5)
        >>> len(result.classes)
        2
    """

def tea_classify(
    images: PathLike,
    *,
    model: PathLike,
    output: PathLike | None = None,
    report: PathLike | None = None,
) -> pd.DataFrame:
    r"""Tell healthy leaves from diseased ones with a trained model.

    A leaf that is unlike those that the model learnt from, or too small to read, gets a reason
    and no class. Each leaf is judged alone, whatever else the folder holds.

    Args:
        images: Folder of photographs of leaves on plain paper. Subfolders are read too.
        model: Model file from tea-train.
        output: Table with each leaf's class and its probability.
        report: Page with the results and thumbnails. By default beside the output.

    Returns:
        pd.DataFrame: One row for each leaf, with its class and probability. Its `attrs` hold notes,
            output, report, photographs, leaves, unusable, classes, out_of_range.

    Raises:
        ModelError: The model is damaged or too new.
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> table = geolwp.tea_classify("leaves", model="tea.json")
        >>> len(table) == table.attrs["leaves"]
        True
    """

def tea_grade(
    images: PathLike,
    *,
    model: PathLike | None = None,
    grader: PathLike | None = None,
    pixels_per_mm: float | None = None,
    prices: Mapping[str, str] | None = None,
    past_lots: TableLike | None = None,
    weight: float | None = None,
    weights: TableLike | None = None,
    output: PathLike | None = None,
    lots: PathLike | None = None,
    report: PathLike | None = None,
    save_grader: PathLike | None = None,
    sort_into: PathLike | None = None,
    best_size: Literal['small', 'large'] = 'small',
    best_colour: Literal['vivid', 'dull'] = 'vivid',
    colour_weight: float = 0.5,
    colour_limits: Sequence[float] | None = None,
    seed: int = 0,
    columns: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    r"""Grade leaves by colour and size, and price each lot.

    K-prototypes finds three clusters of colour category, length and width, and a rule ranks them:
    by default, small and vivid leaves are grade 1. Each subfolder of the photographs is a lot.

    Args:
        images: Folder of photographs of leaves on plain paper. Subfolders are read too.
        model: Model file from tea-train. With it, only the healthy leaves are graded.
        grader: A saved standard to grade by. Without one, these leaves set their own.
        pixels_per_mm: Pixels in a millimetre on the paper. Without it, sizes are in pixels.
        prices: Your price of a kilogram of each grade, as 1=PRICE, 2=PRICE, 3=PRICE and, if such
            leaf is paid for, diseased=PRICE.
        past_lots: Lots to fit the prices to instead: grade_1, grade_2 and grade_3 as shares or
            kilograms, and price_per_kg.
        weight: Kilograms in the lot, where there is only one.
        weights: Table of lot (the subfolder's name) and weight_kg.
        output: Table with each leaf's grade.
        lots: Table with each lot's mix, price per kilogram and value.
        report: Page with the results and thumbnails. By default beside the output.
        save_grader: File to keep the standard in, for later lots.
        sort_into: Folder for copies of the photographs, in a subfolder for each grade.
        best_size: Which leaves rank higher. Small ones are the younger.
        best_colour: Which leaves rank higher: vivid is colour category 1, and dull is 3.
        colour_weight: How much colour counts beside size in the ranking, from 0 to 1.
        colour_limits: The saturation peaks, on 0–255, that part colour categories 3, 2 and 1. By
            default 170 and 200.
        seed: Seed of the clustering.
        columns: Which of the table's headers holds each column, as in lwp=Leaf_wp_bar. The usual
            spellings are found without it.

    Returns:
        pd.DataFrame: One row for each leaf, with its grade. Its `attrs` hold notes, output, report,
            photographs, leaves, unusable, unit, rule, grades, comparison, prices, price_fit, lots,
            lot_table, save_grader, sort_into.

    Raises:
        OptionError: An option is impossible, or at odds with another.
        MissingFileError: An input does not exist.
        TableError: A table is unreadable or ambiguous.
        OutputError: An output cannot be written.

    Example:
        >>> import geolwp
        >>> table = geolwp.tea_grade("leaves")
        >>> len(table) == table.attrs["leaves"]
        True
    """
