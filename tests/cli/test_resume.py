#!/usr/bin/env python3
"""Training that is stopped and resumed, or that starts from another model."""

import json
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import FRAMES, NODES, PROGRAM, TRAIN, Case, fill_scratch_folder, save, succeed, wave

LONG = f"{TRAIN} --series wave.npy --set stepper.steps=20000"

setUpModule = fill_scratch_folder


def start(line):
    """A test runner may ignore SIGINT, which the program would inherit."""
    return subprocess.Popen(
        [PROGRAM, *line.split()],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def facts(name):
    return json.loads(succeed(f"info {name} --json").stdout)


class Resume(Case):
    def stop_after_the_codec(self, line, number):
        with start(line) as process:
            self.assertIn("codec 3/3", process.stderr.readline())
            process.send_signal(number)
            self.assertIn("run the same command with --resume", process.stderr.read())
        self.assertEqual(process.returncode, 1)

    def test_a_stopped_run_keeps_the_old_model_and_ends_like_an_unbroken_one(self):
        succeed(f"{LONG} --out unbroken")
        for number in (signal.SIGINT, signal.SIGTERM):
            Path("kept").write_bytes(Path("model").read_bytes())
            self.stop_after_the_codec(f"{LONG} --out kept", number)
            self.assert_same_file("kept", "model")
            self.assertEqual((facts("kept")["finished"], facts("kept.checkpoint")["finished"]), (True, False))
            succeed(f"{LONG} --out kept --resume")
            self.assert_same_file("kept", "unbroken")
            self.assertEqual(list(Path().glob("kept.*")), [])

    def test_a_checkpoint_serves_only_its_own_job(self):
        self.assert_fails(f"{LONG} --out own --resume", 1, "no own.checkpoint")
        self.stop_after_the_codec(f"{LONG} --frames 0:50 --out own", signal.SIGTERM)
        self.assert_fails(f"{LONG} --frames 0:50 --out own", 1, "add --resume")
        self.assert_fails(f"{LONG} --frames 1:51 --out own --resume", 1, "'frames: 50 with checksum")
        self.assert_fails(f"{LONG} --frames 0:50 --seed 4 --out own --resume", 1, "'seed: 0'", "'seed: 4'")

    def test_a_killed_run_leaves_its_latest_checkpoint(self):
        with start(f"{LONG} --set stepper.steps=1000000000 --checkpoint 1 --out killed") as process:
            deadline = time.monotonic() + 120
            while not Path("killed.checkpoint").exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            process.kill()
        self.assertFalse(Path("killed").exists())
        self.assertIn(
            "unfinished", succeed("evaluate killed.checkpoint --series wave.npy --horizon 3").stderr
        )


class FineTune(Case):
    def test_it_starts_from_the_weights_and_settings_of_the_model(self):
        def errors(name):
            return json.loads(succeed(f"evaluate {name} --series wave.npy --horizon 3 --json").stdout)[
                "overall"
            ]

        save("new.npy", (FRAMES, NODES), wave(range(100, 100 + FRAMES)))
        succeed("train --init model --series new.npy --set codec.steps=0 --set stepper.rate=0 --out same")
        self.assertEqual(errors("same"), errors("model"))
        succeed(
            "train --init model --series new.npy --set stepper.steps=1000 --set codec.steps=1000 --out tuned"
        )
        self.assertLess(errors("tuned")["forecast"]["mse"], errors("model")["forecast"]["mse"] / 2)
        self.assertEqual(facts("tuned")["time_step"], 0.25)
        self.assertIn("stepper.window: 8\n", facts("tuned")["config"])

    def test_what_does_not_fit_the_model_is_refused(self):
        tune = "train --init model --series wave.npy"
        self.assert_fails(f"{tune} --out model", 1, "overwrite the input")
        self.assert_fails(f"{tune} --set codec.latent=5 --out other", 1, "codec.latent differs")
        self.assert_fails(f"{tune} --dt 1 --out other", 1, "0.25")
        self.assert_fails(f"{tune} --mesh builtin --out other", 1, "keeps its own mesh")


if __name__ == "__main__":
    unittest.main()
