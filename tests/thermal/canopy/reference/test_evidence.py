import geopandas as gpd
import numpy as np
import pytest
import rioxarray
import shapely
from rasterio.features import rasterize

import geolwp
from geolwp.errors import EvidenceError, GeoLWPError
from geolwp.io.rasters import open_raster
from geolwp.simulation import records
from geolwp.simulation.field import Field
from geolwp.simulation.flight import Flight
from geolwp.simulation.reference import write_reference
from tests.rasters import NORTH, WEST, striped_rows, thermal_of, whole, write_tif

pytestmark = pytest.mark.slow

CELSIUS, ROWS = striped_rows()
SHADOW = np.roll(ROWS, 2, axis=1) & ~ROWS


@pytest.mark.parametrize(
    "field", [Field(61, 26, 12, 40, 0.4), Field(62, 26, 12, 155, 0.55, shadow_length=0.15)]
)
def test_a_misplaced_miscalibrated_flight_gives_true_canopy_temperatures(field, tmp_path):
    flight = Flight(field, offset=2.8, gain=0.92, shift=(-1.3, 0.9), rotation=1.5, warp=0.05)
    write_reference(flight, tmp_path / "rgb.tif")
    out = tmp_path / "out"
    geolwp.run(
        thermal_of(flight),
        reference=tmp_path / "rgb.tif",
        targets=records.targets(field),
        output=out,
    )
    grid = open_raster(out / "canopy.tif").grid
    kept = rioxarray.open_rasterio(out / "canopy.tif")[0].to_numpy() == 1
    errors = rioxarray.open_rasterio(out / "thermal.tif")[0] - whole(
        flight.truth(field.canopy_temp, grid)
    )
    full = whole(flight.truth(flight.cover, grid)) == 1
    eastward = whole(flight.truth(lambda x, y: x / field.width, grid))
    for part in (eastward < 0.2, eastward > 0.8):
        assert abs(errors.to_numpy()[kept & part].mean()) <= 0.3
        assert kept[full & part].mean() >= 0.4


def test_the_mask_of_a_misplaced_mosaic_fits_that_mosaic(tmp_path):
    flight = Flight(Field(63, 20, 10), shift=(0.76, 0.1))
    write_reference(flight, tmp_path / "rgb.tif")
    found = geolwp.canopy(thermal_of(flight), reference=tmp_path / "rgb.tif")
    cover = whole(flight.truth(lambda x, y: flight.cover(*flight.true_position(x, y))))
    assert cover[found == 1].mean() > 0.98
    assert "off the reference" in " ".join(found.notes)


def multispectral(tmp_path, names=None):
    """Green, red and near infrared. Shadowed soil has a leaf's NDVI."""
    spectra = np.array([[0.18, 0.22, 0.28], [0.08, 0.04, 0.5], [0.02, 0.015, 0.12]], "float32")
    bands = spectra[ROWS + 2 * SHADOW].transpose(2, 0, 1)
    return write_tif(
        tmp_path / "ms.tif", bands, then=lambda f: names and setattr(f, "descriptions", names)
    )


@pytest.mark.parametrize(
    ("names", "bands"),
    [
        (None, None),
        (None, {"red": "2", "nir": "3"}),
        (("Green", "Red", "NIR"), None),
        ("abc", {"red": "b", "nir": "C"}),
    ],
)
def test_ndvi_finds_the_rows_and_rejects_their_shadows(tmp_path, names, bands):
    thermal = write_tif(tmp_path / "t.tif", CELSIUS)
    found = geolwp.canopy(
        thermal, reference=multispectral(tmp_path, names), bands=bands, aligned=True
    )
    np.testing.assert_array_equal(found, ROWS)


def test_a_reference_of_another_pattern_is_refused(tmp_path):
    thermal = write_tif(tmp_path / "t.tif", striped_rows(160, 120)[0].T.copy())
    with pytest.raises(EvidenceError, match="`aligned`"):
        geolwp.canopy(thermal, reference=multispectral(tmp_path))


def test_height_tells_trees_from_cool_grass_on_a_slope(tmp_path):
    row, col = np.mgrid[:300, :400]
    trees = np.hypot(row % 50 - 25, col % 50 - 25) < 14
    thermal = write_tif(tmp_path / "t.tif", np.full(trees.shape, 29.0))
    surface = write_tif(tmp_path / "dsm.tif", 80 + 0.02 * col - 0.01 * row + 3 * trees)
    found = geolwp.canopy(thermal, surface=surface, aligned=True)
    np.testing.assert_array_equal(found, trees)
    with pytest.raises(GeoLWPError, match="terrain model"):
        geolwp.canopy(
            thermal, surface=write_tif(tmp_path / "dtm.tif", 80 + 0.02 * col), aligned=True
        )


def test_boundary_and_exclusions(tmp_path):
    def area(west, east):
        return gpd.GeoDataFrame(
            geometry=[shapely.box(WEST + west, NORTH - 20, WEST + east, NORTH + 1)], crs=32610
        )

    thermal = write_tif(tmp_path / "t.tif", CELSIUS)
    found = geolwp.canopy(thermal, boundary=area(2, 14).to_crs(32611), exclude=area(6, 8))
    used = np.flatnonzero((found != 255).any("y"))
    np.testing.assert_array_equal(used, np.r_[20:60, 80:140])
    np.testing.assert_array_equal(
        geolwp.canopy(thermal, exclude=area(50, 60)), geolwp.canopy(thermal)
    )
    with pytest.raises(EvidenceError, match="hold soil as well"):
        geolwp.clip(thermal, area(2, 14))


def test_leaves_under_a_cloud_are_not_judged(tmp_path):
    dimmed = rioxarray.open_rasterio(multispectral(tmp_path)).load()
    dimmed[:, 75:] *= 0.35
    found = geolwp.canopy(write_tif(tmp_path / "t.tif", CELSIUS), reference=dimmed, aligned=True)
    assert (found[75:] == 2).all()
    np.testing.assert_array_equal(found[:30], ROWS[:30])


def test_polygons_outline_whole_plants_and_clip_drops_their_mixed_rims(small_flight, tmp_path):
    flight, path = small_flight.flight, tmp_path / "plants.gpkg"
    found = geolwp.canopy(small_flight.thermal, polygons=path)
    plants = gpd.read_file(path)
    true_area = whole(flight.truth(flight.cover)).sum() * flight.pixel**2
    assert plants.is_valid.all()
    assert found.canopy_area < 0.9 * plants.area.sum()
    assert plants.area.sum() == pytest.approx(true_area, rel=0.15)
    error = geolwp.clip(small_flight.thermal, path) - whole(flight.truth(flight.field.canopy_temp))
    assert abs(error.median()) < 0.2


def test_the_real_orchard_agrees_with_its_tree_polygons(data, tmp_path):
    folder = data / "thermal/orchard"
    aligned = geolwp.align(folder / "thermal.tif", folder / "20180714_drone_ms4c_p.tif")
    found = geolwp.canopy(
        aligned,
        reference=folder / "20180714_drone_ms4c_p.tif",
        surface=folder / "20180714_drone_dsm.tif",
        exclude=folder / "exclusion_zones.shp",
    )
    trees = gpd.read_file(folder / "tree_polygons.shp").to_crs(found.rio.crs)
    inside = rasterize(trees.geometry, found.shape, transform=found.rio.transform()) == 1
    rows = (
        rasterize([trees.union_all().convex_hull], found.shape, transform=found.rio.transform())
        == 1
    )
    pure, known = found.to_numpy() == 1, found.to_numpy() != 255
    assert inside[pure & rows].mean() > 0.85
    assert pure[inside & known].mean() > 0.12  # the polygons are planting cells, wider than crowns


def test_a_mosaic_aligned_to_one_reference_is_not_trusted_on_another(tmp_path):
    flight = Flight(Field(seed=5, width=20, height=12, margin=3), shift=(0.6, -0.4))
    write_reference(flight, tmp_path / "rgb.tif")
    aligned = geolwp.align(thermal_of(flight), tmp_path / "rgb.tif")
    other = rioxarray.open_rasterio(tmp_path / "rgb.tif")
    other = other.assign_coords(x=other.x + 0.4)
    on_own, on_other = (geolwp.canopy(aligned, reference=r) for r in (tmp_path / "rgb.tif", other))
    assert on_other.canopy_temp == pytest.approx(on_own.canopy_temp, abs=0.15)


def test_a_bank_in_a_corner_is_not_a_tree(tmp_path):
    row, col = np.mgrid[:300, :400]
    trees = (np.hypot(row % 50 - 25, col % 50 - 25) < 14) & (col > 100)
    bank = np.maximum(2 - 0.03 * np.hypot(row, col), 0)
    thermal = write_tif(tmp_path / "t.tif", np.full(trees.shape, 29.0))
    surface = write_tif(tmp_path / "dsm.tif", 80 + bank + 3 * trees)
    np.testing.assert_array_equal(geolwp.canopy(thermal, surface=surface, aligned=True), trees)


def test_the_real_orchard_stops_without_heights_and_has_no_banks_with_them(data, tmp_path):
    folder = data / "thermal/orchard"
    thermal, out = folder / "thermal.tif", tmp_path / "mask.tif"
    with pytest.raises(EvidenceError, match="two kinds of green"):
        geolwp.canopy(thermal, reference=folder / "20180714_drone_ms4c_p.tif", output=out)
    kept = geolwp.canopy(thermal, surface=folder / "20180714_drone_dsm.tif").to_numpy() == 1
    assert kept.sum() > 3000
    assert not kept[255:285, :14].any()
    assert not kept[:30, 110:127].any()
    trees = folder / "tree_polygons.shp"
    assert geolwp.plots(trees, thermal=thermal, canopy=trees).canopy_temp.notna().all()


def test_a_frame_takes_the_photograph_beside_it(data):
    thermal, photograph = (data / f"pairs/100004893104_{end}" for end in ("degC.tif", "rgb.jpg"))
    kept = geolwp.canopy(thermal, reference=photograph).to_numpy() == 1
    assert kept[50:160, 190:255].mean() > 0.05  # two rows of crop
    assert kept[50:150, 110:150].mean() < 0.01  # soil, with a few seedlings
