#!/usr/bin/env python3
"""Prediction intervals and novelty on the command line."""

import json
import random
import unittest

from support import NODES, Case, fill_scratch_folder, load, save, succeed, wave

NOISY = "--series noisy.npy"


def setUpModule():
    fill_scratch_folder()
    draw = random.Random(0)
    save("noisy.npy", (600, NODES), [value + draw.gauss(0, 0.01) for value in wave(range(600))])
    succeed(f"train --mesh grid.pts {NOISY} --frames :400 --preset dmd --set intervals.horizon=6 --out sure")


def result(line):
    return json.loads(succeed(f"{line} --json").stdout)


class Intervals(Case):
    def test_evaluate_reports_the_bounds_that_forecast_writes(self):
        options = f"sure {NOISY} --frames :400 --horizon 6 --level 0.7"
        succeed(f"forecast {options} --out mid.npy --out-lower low.npy --out-upper high.npy")
        bounds = list(zip(load("low.npy")[1], load("high.npy")[1], strict=True))
        truth = load("noisy.npy")[1][400 * NODES : 406 * NODES]
        inside = sum(low <= value <= high for (low, high), value in zip(bounds, truth, strict=True))
        intervals = result(f"evaluate {options}")["intervals"]
        self.assertAlmostEqual(intervals["coverage"], inside / len(truth))
        self.assertAlmostEqual(intervals["width"], sum(high - low for low, high in bounds) / len(truth), 6)
        self.assertAlmostEqual(sum(bounds[0]) / 2, load("mid.npy")[1][0], 6)

    def test_coverage_is_near_the_level_over_the_calibrated_steps(self):
        line = f"evaluate sure {NOISY} --frames :400 --horizon 9 --origins all"
        steps = result(line)["intervals"]["by_step"]
        self.assertEqual(len(steps), 6)
        for step in steps:
            self.assertAlmostEqual(step["coverage"], 0.9, delta=0.04)
        self.assertRegex(succeed(line).stdout, r"The 90% intervals hold .* the 6 steps that are calibrated")

    def test_steps_that_are_not_calibrated_are_refused(self):
        forecast = f"{NOISY} --horizon 7 --out new.npy"
        self.assert_fails(f"forecast sure {forecast} --out-upper top.npy", 1, "calibrated for 6 steps")
        self.assert_fails(f"forecast model {forecast} --out-upper top.npy", 1, "not calibrated")
        self.assert_fails(f"forecast sure {forecast} --level 0.9", 2, "--level needs")
        self.assert_fails(f"evaluate sure {NOISY} --horizon 7 --level 0.9", 1, "calibrated for 6 steps")
        self.assert_fails(f"evaluate sure {NOISY} --level 90", 2, "from 0.5 to 0.99")
        self.assertNotIn("intervals", result(f"evaluate model {NOISY}"))

    def test_calibrate_gives_any_model_intervals(self):
        succeed(f"calibrate model {NOISY} --frames 100:300 --horizon 8 --out tested")
        self.assertEqual(
            [result(f"info {name}")["calibrated_horizon"] for name in ("model", "tested")], [0, 8]
        )
        scores = result(f"evaluate tested {NOISY} --frames :300 --horizon 8 --origins 99 --level 0.8")
        self.assertAlmostEqual(scores["intervals"]["coverage"], 0.8, delta=0.06)
        self.assert_fails(f"calibrate model {NOISY} --frames 9:20 --horizon 8 --out new", 1, "a horizon of 5")


class Novelty(Case):
    def test_another_wave_is_unfamiliar(self):
        own = result(f"novelty sure {NOISY} --frames 400:")
        self.assertEqual((own["frames"], len(own["novelty"])), ([400, 600], 200))
        self.assertAlmostEqual(sum(own["novelty"]) / 200, 1, delta=0.15)
        save("fast.npy", (30, NODES), wave(range(0, 60, 2)))
        self.assertGreater(min(result("novelty sure --series fast.npy --frames 1:")["novelty"]), 4)
        self.assertRegex(succeed(f"novelty sure {NOISY} --frames 598:").stdout, r"\n598 +\S+\n599 +\S+\n$")
        self.assert_fails(f"novelty model {NOISY}", 1, "not calibrated")


if __name__ == "__main__":
    unittest.main()
