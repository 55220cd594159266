"""How often `run` is right, stops or is wrong on simulated farms of every kind.

`python -m benchmarks.crop_accuracy --help` shows how to pick kinds, evidence and seeds.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import geolwp
from benchmarks.timing import WORK
from geolwp.feedback import quietly
from geolwp.simulation.farms.kinds import draw_flight, write_mosaics
from geolwp.simulation.farms.scoring import score_map
from geolwp.simulation.season import simulate_season

KINDS = [
    "cotton",
    "vines",
    "trees",
    "closed",
    "cotton+pivot",
    "vines+two blocks",
    "cotton+dry block",
    "vines+dry block",
    "trees+dry block",
    "cotton+uneven leaves",
    "vines+uneven leaves",
    "vines+sunlit side",
    "cotton+well watered",
    "closed+dry block",
    "closed+fallow",
    "cotton+flooded",
    "vines+drip strip",
    "vines+shade",
    "trees+shade",
    "vines+grass alleys",
    "trees+grass alleys",
    "cotton+weeds",
    "vines+weeds",
    "trees+weeds",
    "cotton+mulch",
    "cotton+narrow rows",
    "vines+narrow rows",
    "vines+high flight",
    "trees+high flight",
    "vines+cloud",
    "cotton+pivot+dry block+uneven leaves",
    "vines+shade+weeds",
    "vines+two blocks+dry block",
    "cotton+flooded+uneven leaves",
]
EVIDENCE = {"thermal": (), "rgb": ("reference",), "heights": ("reference", "surface")}
WEATHER = ("air_temp", "humidity", "light")  # all that the simulated leaves respond to


def model_file(home: Path) -> Path:
    """Knows the simulated crop well, so that errors are those of finding it."""
    if not (path := home / "crop_model.json").exists():
        season = simulate_season(1, flights=120, samples=5)
        features = ["canopy_temp", *WEATHER]
        geolwp.train(season[["flight", "lwp", *features]], iterations=15, output=path)
    return path


def outcome(home: Path, case: tuple[str, str, int]) -> tuple[str, str]:
    kind, evidence, seed = case
    flight, folder = draw_flight(*kind.split("+"), seed=seed), home / f"{kind} {seed}"
    paths = {name: folder / f"{name}.tif" for name in ("thermal", *EVIDENCE[evidence])}
    if not all(path.exists() for path in paths.values()):
        write_mosaics(flight, folder, *EVIDENCE[evidence])
    weather = {name: getattr(flight.field.weather, name) for name in WEATHER}
    try:
        with quietly(), geolwp.engine_settings(workers=1):
            geolwp.run(
                **paths,
                aligned=evidence != "thermal",
                model=model_file(home),
                set=weather,
                report=False,
                polygons=False,
                output=folder / evidence,
            )
    except geolwp.GeoLWPError as error:
        return "stopped", str(error).replace(f"{folder}/", "")[:150]
    score = score_map(flight, folder / evidence / "lwp.tif")
    detail = f"{score.right:.0%} right, {score.blank:.0%} blank, bias {score.bias:+.2f} MPa"
    return "right" if score.is_right else "wrong", detail


def main(words=()):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", nargs="+", default=KINDS, help="such as 'vines+shade+weeds'")
    parser.add_argument("--evidence", nargs="+", default=["thermal", "rgb"], choices=EVIDENCE)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(20201, 20211))
    parser.add_argument("--folder", type=Path, default=WORK / "farms")
    parser.add_argument("--processes", type=int, default=1)
    given = parser.parse_args(words)
    cases = [(k, e, s) for e in given.evidence for k in given.kinds for s in given.seeds]
    counts = Counter()
    model_file(given.folder)
    with ProcessPoolExecutor(given.processes) as pool:
        outcomes = pool.map(partial(outcome, given.folder), cases)
        for (kind, evidence, seed), (verdict, detail) in zip(cases, outcomes, strict=True):
            counts[kind, evidence, verdict] += 1
            print(f"{kind:38}{evidence:8}{seed:<6}{verdict:8}{detail}", flush=True)
    print("\n| Right / stopped / wrong | " + " | ".join(given.evidence) + " |")
    for kind in given.kinds:
        cells = (
            " / ".join(str(counts[kind, evidence, each]) for each in ("right", "stopped", "wrong"))
            for evidence in given.evidence
        )
        print(f"| {kind.replace('+', ', ')} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(None)
