import json
import shutil

import geopandas as gpd
import numpy as np
import pytest

import geolwp
from geolwp.errors import EvidenceError, OptionError, OutputError
from geolwp.feedback import on_progress
from geolwp.io import rasters
from geolwp.simulation import records
from tests.rasters import read_tif


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_run_equals_the_separate_tools(cotton_model, small_flight, tmp_path):
    thermal = small_flight.thermal
    result = geolwp.run(thermal, model=cotton_model, set=small_flight.set, output=tmp_path)
    lwp = geolwp.map(cotton_model, thermal, set=small_flight.set)
    separate = {
        "thermal.tif": read_tif(thermal),
        "canopy.tif": geolwp.canopy(thermal),
        "cwsi.tif": geolwp.cwsi(thermal),
        "lwp.tif": lwp,
        "lwp_class.tif": geolwp.classify(lwp),
    }
    for name, expected in separate.items():
        np.testing.assert_array_equal(read_tif(tmp_path / name), expected)
    assert json.loads((tmp_path / "run.json").read_text())["t_dry"] == result.t_dry
    assert result.lwp.shares[0].name.startswith("Over-irrigated")


def test_a_folder_never_mixes_two_runs(cotton_model, small_flight, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    geolwp.run(small_flight.thermal, model=cotton_model, set=small_flight.set, output=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(EvidenceError):
        hot = small_flight.set | {"air_temp": 48}
        geolwp.run(small_flight.thermal, model=cotton_model, set=hot, output=tmp_path)
    assert contents(tmp_path) == before
    geolwp.run(small_flight.thermal, output=tmp_path)
    assert not list(tmp_path.glob("lwp*"))
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("is_input", [True, False])
def test_a_users_own_thermal_tif_is_not_overwritten(small_flight, tmp_path, is_input):
    own = shutil.copy(small_flight.thermal, tmp_path / "thermal.tif")
    with pytest.raises(OutputError, match=r"thermal\.tif"):
        geolwp.run(own if is_input else small_flight.thermal, output=tmp_path)
    assert contents(tmp_path) == {"thermal.tif": small_flight.thermal.read_bytes()}


@pytest.mark.parametrize(
    ("name", "status", "said"),
    [
        ("vineyard/Demo_Input_TIR.tif", 0, "as celsius"),
        ("palm/206.tif", 0, "as kelvin"),
        ("coarse_vineyard/ExampleImage_Trad_pm.tif", 2, "3.6 m, too coarse"),
        ("wheat/tile-0-0.tif", 2, "8-bit picture"),
    ],
)
def test_real_mosaics(data, shell, tmp_path, name, status, said):
    done = shell("run", "--thermal", data / "thermal" / name, "--output", tmp_path / "out")
    assert done.status == status
    assert said in done.err
    assert (tmp_path / "out").exists() == (status == 0)


def test_a_users_files_in_a_run_folder_survive_a_rerun(small_flight, tmp_path):
    geolwp.run(small_flight.thermal, report=False, output=tmp_path)
    (tmp_path / "plots.csv").write_text("mine")
    with pytest.raises(OutputError, match=r"plots\.csv"):
        geolwp.run(small_flight.thermal, report=False, output=tmp_path)
    with pytest.raises(OutputError, match="other layers"):
        geolwp.canopy(
            small_flight.thermal, polygons=(tmp_path / "canopy.gpkg").rename(tmp_path / "farm.gpkg")
        )


def test_the_canopys_share_is_of_the_ground_within_the_boundary(small_flight, tmp_path):
    boundary = records.plots(small_flight.flight.field)[:1]
    whole = geolwp.run(small_flight.thermal, boundary=boundary, report=False, output=tmp_path)
    alone = geolwp.canopy(small_flight.thermal, boundary=boundary)
    assert whole.canopy_share == alone.canopy_share


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({"lwp": -2.5}, {"lwp"}),
        (
            {"lwp": -2.5, "hotter": 0.1, "not_judged": 0.4},
            {"lwp_input", "hotter_input", "not_judged_input"},
        ),
    ],
    ids=["the user's readings", "an earlier flight's table"],
)
def test_the_plots_own_figures_do_not_pass_for_the_flights(small_flight, tmp_path, given, kept):
    plots = records.plots(small_flight.flight.field).assign(**given)
    geolwp.run(small_flight.thermal, plots=plots, report=False, polygons=False, output=tmp_path)
    recorded = json.loads((tmp_path / "run.json").read_bytes())["plots"]
    assert set(recorded[0]) == {"plot", "canopy_cover", "canopy_temp", "cwsi"}
    assert set(gpd.read_file(tmp_path / "plots.gpkg")) & {*given, *kept} == kept


def test_a_path_is_not_taken_for_a_switch(small_flight, tmp_path):
    with pytest.raises(OptionError, match="switch"):
        geolwp.run(small_flight.thermal, report="mine.html", output=tmp_path)


def test_the_passes_that_find_the_crop_by_heat_share_one_decoding(
    small_flight, tmp_path, monkeypatch
):
    """The stripes and thermal.tif take one each. A raster this small is sampled whole besides."""
    blocks, read = [], rasters._File._read

    def counting(source, numbers, window):
        is_block = min(window.shape) > 256 and source.name == str(small_flight.thermal)
        blocks.append(is_block)
        return read(source, numbers, window)

    monkeypatch.setattr(rasters._File, "_read", counting)
    geolwp.run(small_flight.thermal, output=tmp_path, report=False)
    assert 0 < sum(blocks) <= 3


def test_zones_of_known_rows_take_no_pass_of_their_own(cotton_model, small_flight, tmp_path):
    labels = set()
    with on_progress(lambda label, *_: labels.add(label)):
        geolwp.run(small_flight.thermal, model=cotton_model, set=small_flight.set, output=tmp_path)
        assert "Making zones" not in labels
        separate = geolwp.zones(tmp_path / "lwp.tif")
        assert "Making zones" in labels
    fused = gpd.read_file(tmp_path / "zones.gpkg")
    assert fused["mean_lwp"].tolist() == separate["mean_lwp"].tolist()
    assert np.allclose(fused.area, separate.area)
