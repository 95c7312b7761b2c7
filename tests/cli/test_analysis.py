#!/usr/bin/env python3
"""The commands that judge and explain a model: evaluate, compare and spectrum, and the table in bench/."""

import json
import math
import os
import subprocess
import sys
import unittest
from pathlib import Path

from support import FRAMES, NODES, PROGRAM, TRAIN, Case, fill_scratch_folder, load, save, succeed, tkgcn, wave

COMPARE = "compare --mesh grid.pts --series wave.npy --horizon 9 --config tiny.yaml --threads 1"

setUpModule = fill_scratch_folder


def evaluate(options):
    return json.loads(succeed(f"evaluate {options} --json").stdout)


def beats(frames, delay=0):
    """Action potentials in millivolts, every 40 frames, that reach each of four nodes a frame later."""
    phases = [(frame - delay - node) % 40 for frame in frames for node in range(4)]
    return [-85 + 125 * max(0, min(phase / 2, 1, (24 - phase) / 10)) for phase in phases]


class Evaluate(Case):
    def test_errors_of_a_known_forecast(self):
        save("ramp.npy", (6, 2), [9, 9, 1, 1, 2, 2, 4, 4, 0, 0, 9, 9])
        save("guess.npy", (3, 2), [2, 2, 5, 1, 2, 0])
        options = "--forecast guess.npy --series ramp.npy --frames 0:2"
        result = evaluate(options)
        thirds, overall = result["thirds"], result["overall"]
        self.assertEqual([third["frames"] for third in thirds], [[2, 3], [3, 4], [4, 5]])
        self.assertEqual([third["forecast"]["mse"] for third in thirds], [0, 5, 2])
        self.assertEqual([third["persistence"]["mae"] for third in thirds], [1, 3, 1])
        self.assertIsNone(thirds[2]["forecast"]["relative"])
        self.assertAlmostEqual(overall["forecast"]["relative"], math.sqrt(14 / 40))
        self.assertRegex(
            succeed(f"evaluate {options}").stdout, r"2:5 \(all\) +forecast +2.333e\+00 +1.000e\+00"
        )
        self.assertEqual(len(evaluate(f"{options} --horizon 2")["thirds"]), 2)
        self.assert_fails(f"evaluate {options} --horizon 4", 1, "guess.npy has 3 frames")
        self.assert_fails(
            "evaluate --forecast guess.npy --series ramp.npy --frames 2:5", 1, "observed frames"
        )

    def test_a_model_scores_like_its_saved_forecast(self):
        succeed("forecast model --series wave.npy --frames :45 --horizon 15 --out saved.npy")
        saved = evaluate("--forecast saved.npy --series wave.npy --frames 0:45 --dt 0.25")
        self.assertEqual(evaluate("model --series wave.npy --frames 0:45"), saved)
        self.assertEqual(evaluate("model --series wave.npy --horizon 15"), saved)

    def test_the_last_300_frames_are_the_default(self):
        save("longer.npy", (340, NODES), wave(range(340)))
        self.assertEqual(evaluate("model --series longer.npy")["overall"]["frames"], [40, 340])
        self.assert_fails("evaluate model --series wave.npy", 1, "smaller --horizon")

    def test_every_step_is_listed(self):
        save("rise.npy", (5, 1), [0, 1, 2, 3, 4])
        save("flat.npy", (3, 1), [2, 2, 2])
        options = "--forecast flat.npy --series rise.npy --frames 0:2"
        steps = evaluate(options)["by_step"]
        self.assertEqual((steps["forecast"]["mse"], steps["persistence"]["mae"]), ([0, 1, 4], [1, 2, 3]))
        table = succeed(f"evaluate {options} --by-step").stdout
        self.assertRegex(table, r"(?m)^4 +forecast +4.000e\+00 +2.000e\+00 +5.000e-01$")
        self.assertIn("2 observed frames are too few", table)

    def test_one_observed_frame_leaves_replay_out(self):
        options = "--forecast wave.npy --series wave.npy --frames 0:1 --horizon 5"
        self.assertEqual(list(evaluate(options)["failures"]), ["replay"])
        self.assertIn("Replay is left out: ", succeed(f"evaluate {options}").stdout)

    def test_origins_pool_single_forecasts(self):
        pooled = evaluate("model --series wave.npy --frames 0:45 --horizon 5 --origins 3")
        self.assertEqual(pooled["origins"], [45, 50, 55])
        singles = [evaluate(f"model --series wave.npy --frames 0:{end} --horizon 5") for end in (45, 50, 55)]
        for method in ("forecast", "persistence"):
            mean = sum(single["overall"][method]["mse"] for single in singles) / 3
            self.assertAlmostEqual(pooled["overall"][method]["mse"], mean, 12)
        self.assertEqual(
            len(evaluate("model --series wave.npy --frames 0:45 --horizon 5 --origins all")["origins"]), 11
        )
        self.assert_fails("evaluate model --series wave.npy --frames 0:45 --origins 2", 1, "room for 1")

    def test_missing_truth_and_a_chosen_channel(self):
        save("gaps.npy", (4, 1, 2), [5, 1, math.nan, 2, 0, math.nan, 1, 4])
        save("pair.npy", (2, 1, 2), [3, 100, 1, 5])
        options = "--forecast pair.npy --series gaps.npy --frames 0:2"
        both, first, second = (evaluate(f"{options} {more}") for more in ("", "--channel 0", "--channel 1"))
        self.assertEqual((both["missing"], first["missing"]), (1, 0))
        self.assertAlmostEqual(both["overall"]["forecast"]["mae"], 4 / 3)
        self.assertEqual(first["by_step"]["persistence"]["mae"], [5, 4])
        self.assertEqual(second["by_step"]["forecast"]["mae"], [None, 1])
        self.assert_fails(f"evaluate {options} --channel 2", 1, "last channel of gaps.npy is 1")
        self.assert_fails(f"evaluate {options} --cardiac yes", 1, "needs the --channel")
        self.assert_fails("evaluate --forecast gaps.npy --series gaps.npy --frames 0:2 --horizon 2", 1, "NaN")

    def test_action_potentials_get_timing_errors(self):
        save("beats.npy", (230, 4), beats(range(230)))
        save("late.npy", (80, 4), beats(range(150, 230), delay=1.5))
        options = "--forecast late.npy --series beats.npy --frames 0:150 --dt 2"
        result = evaluate(options)
        late, still = result["beats"]["forecast"], result["beats"]["persistence"]
        self.assertEqual((late["matched"], late["missed"], still["matched"], still["missed"]), (8, 0, 0, 8))
        self.assertAlmostEqual(late["activation_bias"], 3, 5)
        self.assertAlmostEqual(late["apd_mae"], 0, 5)
        self.assertEqual((result["replay_period"], result["overall"]["replay"]["mse"]), (40, 0))
        self.assertNotIn("beats", evaluate(f"{options} --cardiac no"))
        self.assertNotIn("beats", evaluate("model --series wave.npy --horizon 30"))
        self.assertIn("beats", evaluate("model --series wave.npy --horizon 30 --cardiac yes"))

    def test_replay_learns_from_the_observed_frames_alone(self):
        save("switch.npy", (400, 1), [frame % (7 if frame < 60 else 11) for frame in range(400)])
        self.assertEqual(
            evaluate("--forecast switch.npy --series switch.npy --frames 0:60 --horizon 300")[
                "replay_period"
            ],
            7,
        )


class Compare(Case):
    def test_presets_are_ranked_and_score_as_if_trained_alone(self):
        result = json.loads(succeed(f"{COMPARE} --presets persistence,paper,dmd,koopman --json").stdout)
        ranking = {row["preset"]: row for row in result["ranking"]}
        errors = [row["mse"] for row in ranking.values()]
        self.assertEqual(errors, sorted(errors))
        self.assertLess(ranking["dmd"]["mse"], 1e-6)
        self.assertEqual(ranking["dmd"]["shared_codec_seconds"], 0)
        self.assertGreater(ranking["paper"]["shared_codec_seconds"], 0)
        self.assertEqual(ranking["paper"]["shared_codec_seconds"], ranking["koopman"]["shared_codec_seconds"])
        for preset in ("paper", "koopman"):
            succeed(f"{TRAIN} --series wave.npy --frames 0:51 --preset {preset} --out alone")
            alone = evaluate("alone --series wave.npy --horizon 9")
            self.assertEqual(result["by_step"][preset], alone["by_step"]["forecast"])

    def test_a_failure_is_a_row(self):
        table = succeed(f"{COMPARE} --presets 'paper, persistence' --set stepper.window=500").stdout
        self.assertRegex(table, r"\n 1  persistence .*\n -  paper +failed: .*stepper.window")
        self.assertEqual(tkgcn(f"{COMPARE} --presets paper --set stepper.window=500").returncode, 1)


class Spectrum(Case):
    def test_a_wave_has_its_frequency_and_its_mode(self):
        succeed(f"{TRAIN} --series wave.npy --dt 0.25 --preset dmd --set codec.latent=2 --out linear")
        result = json.loads(succeed("spectrum linear --series wave.npy --json --out modes.npy").stdout)
        (mode,) = result["modes"]
        self.assertAlmostEqual(mode["frequency"], 0.3 / (2 * math.pi * 0.25), 3)
        self.assertAlmostEqual(mode["amplitude"], math.sqrt(0.5), 2)
        self.assertAlmostEqual(result["matrix"][0][0] + result["matrix"][1][1], 2 * mode["real"])
        shape, parts = load("modes.npy")
        self.assertEqual(shape, (2, NODES))
        for node in range(NODES):
            self.assertAlmostEqual(math.hypot(parts[node], parts[NODES + node]), 1, delta=0.01)
        self.assertRegex(succeed("spectrum linear").stdout, r"\n +0 +0.19\d+ +5.23")

    def test_a_model_with_no_operator_is_refused(self):
        succeed(f"{TRAIN} --series wave.npy --preset persistence --out still")
        self.assert_fails("spectrum still --out new.npy", 1, "no Koopman operator")


class Table(Case):
    def test_the_table_shares_codecs_and_resumes(self):
        save("protocol2.npy", (FRAMES, NODES), wave(range(FRAMES)))
        settings = "codec.latent=4 codec.channels=[4] codec.steps=3 stepper.steps=3 stepper.window=8"
        command = [
            sys.executable,
            Path(os.environ["TKGCN_SOURCE_DIR"], "bench/table.py"),
            "grid.pts",
            "--tkgcn",
            PROGRAM,
        ]
        command += ["--series=.", "--work=.", "--protocols=2", "--frames=51", "--horizon=9", "--threads=1"]
        command += [f"--set={setting}" for setting in settings.split()]

        def run(*rows):
            return subprocess.run([*command, "--rows", *rows], capture_output=True, text=True, check=True)

        self.assertEqual(run("paper").stderr.count("training"), 2)
        second = run("paper", "koopman")
        self.assertEqual(second.stderr.count("training"), 1)
        options = " ".join(f"--set {setting}" for setting in settings.split())
        succeed(f"train --mesh grid.pts --series wave.npy --frames 0:51 --preset paper {options} --out alone")
        alone = evaluate("alone --series wave.npy --horizon 9")
        thirds = " | ".join(f"{third['forecast']['mse']:.1e}" for third in alone["thirds"])
        self.assertIn(f"| II | `paper` | {thirds} | 1 |", second.stdout.replace("*", ""))
        self.assertIn(f" / {sorted(alone['by_step']['forecast']['mse'][:3])[1]:.1e} / ", second.stdout)


if __name__ == "__main__":
    unittest.main()
