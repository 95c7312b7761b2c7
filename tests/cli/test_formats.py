#!/usr/bin/env python3
"""Every command takes every format, and convert moves between them."""

import json
import unittest
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from support import FRAMES, NODES, SIDE, Case, fill_scratch_folder, load, save, succeed, wave

LINEAR = "--preset dmd --threads 1"


def write_table(name, rows):
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def setUpModule():
    fill_scratch_folder()
    succeed("convert wave.npy --dt 0.25 --out wave.igb")
    write_table("roads.csv", [[0.5 * (abs(a - b) == 1) for a in range(NODES)] for b in range(NODES)])
    write_table("speed.csv", [range(700000, 700000 + NODES)] + [wave([frame]) for frame in range(FRAMES)])


def info(line):
    return json.loads(succeed(f"info {line} --json").stdout)


class Formats(Case):
    def test_a_series_passes_through_every_format_with_its_step(self):
        succeed("convert wave.igb --frames 2: --out a.csv")
        succeed("convert a.csv --mesh grid.pts --out b.pvd")
        succeed("convert b.pvd --out c.igb")
        succeed("convert c.igb --out d.npy")
        self.assertEqual(load("d.npy")[1], load("wave.npy")[1][2 * NODES :])
        self.assertEqual((info("c.igb")["time_step"], info("c.igb")["start_time"]), (0.25, 0.5))

    def test_a_mesh_passes_through_every_format(self):
        names = ["builtin", "a.vtu", "b.obj", "c.elem", "d.vtk", "e.fac", "f.vtp", "g.csv"]
        for source, target in pairwise(names):
            succeed(f"convert {source} --out {target}")
            self.assertEqual(info(target), info("builtin"))

    def test_convert_refuses_what_would_lose_a_file_or_lacks_a_mesh(self):
        self.assert_fails("convert grid.fac --out grid.elem", 1, "would overwrite the input grid.pts")
        self.assert_fails("convert wave.npy --out new.pvd", 2, "--mesh")
        self.assert_fails("convert wave.npy --mesh builtin --out new.pvd", 1, "another mesh")
        self.assert_fails("convert grid.pts --frames 0:2 --out new.vtu", 2, "for a series")
        self.assert_fails("info heart.stl", 1, "STL", "meshio")

    def test_the_step_comes_from_the_file_and_must_be_the_models(self):
        succeed(f"train --mesh grid.pts --series wave.igb {LINEAR} --out stepped")
        self.assertEqual(info("stepped")["time_step"], 0.25)
        succeed("convert wave.npy --dt 2 --out slow.igb")
        forecast = "forecast stepped --series slow.igb --horizon 2 --out next.npy"
        self.assert_fails(forecast, 1, "slow.igb has frames 2 apart", "0.25")
        succeed(f"{forecast} --dt 0.25")
        both = f"train --mesh grid.pts --series wave.igb --series slow.igb {LINEAR} --out new"
        self.assert_fails(both, 1, "slow.igb has frames 2 apart")
        scores = succeed("compare --mesh grid.pts --series slow.igb --presets dmd --horizon 6 --json")
        self.assertEqual(json.loads(scores.stdout)["time_step"], 2)

    def test_a_network_is_forecast_under_its_sensors_names(self):
        notes = succeed(f"train --mesh roads.csv --series speed.csv {LINEAR} --out traffic").stderr
        self.assertIn("--header no", notes)
        succeed("forecast traffic --series speed.csv --header yes --horizon 2 --out next.csv")
        header, first, _ = (line.split(",") for line in Path("next.csv").read_text().splitlines())
        self.assertEqual((header[1], first[0]), ('"700000"', "60"))
        self.assertAlmostEqual(float(first[1]), wave([FRAMES])[0], 2)
        self.assertEqual(info("speed.csv")["frames"], FRAMES)
        self.assertEqual(info("speed.csv --header no")["frames"], FRAMES + 1)
        self.assertEqual(info("roads.csv")["edges"], NODES - 1)
        self.assertEqual(info("roads.csv --kind series")["frames"], NODES)
        self.assert_fails("simulate --mesh roads.csv --protocol 1 --out new.npy", 1, "no coordinates")
        self.assert_fails("convert roads.csv --out new.vtu", 1, "needs coordinates")
        write_table("places.csv", [["x", "y"]] + [divmod(node, SIDE) for node in range(NODES)])
        succeed("convert roads.csv --coordinates places.csv --out roads.vtu")

    def test_a_collection_holds_forecast_truth_and_error(self):
        succeed("forecast model --series wave.igb --frames :50 --horizon 10 --out view.pvd")
        times = [float(entry.get("timestep")) for entry in ElementTree.parse("view.pvd").iter("DataSet")]
        self.assertEqual(times, [frame / 4 for frame in range(50, 60)])
        values = {}
        for field in ["forecast", "truth", "error"]:
            succeed(f"convert view.pvd --field {field} --out {field}.npy")
            values[field] = load(f"{field}.npy")[1]
        self.assertEqual(values["truth"], load("wave.npy")[1][50 * NODES :])
        self.assertAlmostEqual(values["error"][40], values["forecast"][40] - values["truth"][40], 5)
        scored = "evaluate --series wave.igb --frames :50 --json --forecast"
        self.assertEqual(succeed(f"{scored} view.pvd").stdout, succeed(f"{scored} forecast.npy").stdout)

    def test_fibres_and_regions_reach_the_simulator(self):
        succeed("convert grid.pts --out tissue.elem")
        count, *rows = Path("tissue.elem").read_text().splitlines()
        Path("tissue.elem").write_text("\n".join([count] + [f"{row} 7" for row in rows]))
        Path("tissue.lon").write_text("1\n" + "1 0 0\n" * len(rows))
        run = "simulate --mesh tissue.pts --set frames=4 --set 'stimuli=[{node: 0, radius: 0.5}]' --out v.npy"
        succeed(run)
        voltage = load("v.npy")[1][-NODES:]
        self.assertGreater(voltage[3], 1.5 * voltage[3 * SIDE])  # without fibres they are equal
        succeed(f"{run} --set 'regions=[{{tag: 7, conductivity: 0.5}}]'")
        halved = load("v.npy")[1][-NODES:]
        succeed(f"{run} --set tissue.diffusion=5")
        self.assertEqual(halved, load("v.npy")[1][-NODES:])
        self.assertNotEqual(halved, voltage)

    def test_no_output_is_written_if_another_cannot_hold_its_channels(self):
        simulate = "simulate --mesh builtin --protocol 1 --set frames=2"
        self.assert_fails(f"{simulate} --out wave.npy --out-state new.igb", 1, "new.igb", "not 2")
        save("pairs.npy", (FRAMES, NODES, 2), wave(range(FRAMES), 2 * NODES))
        succeed(f"train --mesh grid.pts --series pairs.npy {LINEAR} --out paired")
        forecast = "forecast paired --series pairs.npy --horizon 2"
        self.assert_fails(f"{forecast} --out wave.npy --out-upper new.igb", 1, "new.igb", "not 2")

    def test_two_spellings_of_one_new_file_are_refused(self):
        simulate = "simulate --mesh builtin --protocol 1 --set frames=2 --out twice.npy"
        self.assert_fails(f"{simulate} --out-state ./twice.npy", 2, "both name")
        Path("other").mkdir()
        succeed(f"{simulate} --out-state other/twice.npy")

    def test_a_forecast_whose_times_belong_to_other_frames_gets_a_warning(self):
        for series, out in [("wave.igb", "timed.igb"), ("wave.npy", "timed.csv")]:
            succeed(f"forecast model --series {series} --frames :50 --horizon 5 --out {out}")
            for command in ["evaluate", "render model --size 32 --out timed.png"]:
                line = f"{command} --series {series} --forecast {out} --frames"
                self.assertNotIn("warning", succeed(f"{line} :50").stderr)
                self.assertIn("starts at frame 50", succeed(f"{line} :49").stderr)

    def test_a_set_of_nodes_is_listed(self):
        Path("site.vtx").write_text("2\nintra\n7\n3\n")
        self.assertEqual(info("site.vtx"), {"kind": "nodes", "nodes": 2, "list": [7, 3]})


if __name__ == "__main__":
    unittest.main()
