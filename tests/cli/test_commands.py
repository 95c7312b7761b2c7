#!/usr/bin/env python3
"""Runs the tkgcn program, whose path is the first argument, end to end."""

import contextlib
import json
import math
import os
import pty
import subprocess
import unittest
from pathlib import Path

from support import FRAMES, NODES, PROGRAM, TRAIN, Case, fill_scratch_folder, load, save, succeed, tkgcn, wave

COMMANDS = ["simulate", "train", "forecast", "evaluate", "compare", "spectrum", "info", "config"]
COMMANDS += ["calibrate", "novelty"]

setUpModule = fill_scratch_folder


class Usage(Case):
    def test_every_command_has_help(self):
        for name in COMMANDS:
            self.assertIn(f"\n  {name} ", succeed("--help").stdout)
            self.assertIn(f"Usage: tkgcn {name} ", succeed(f"{name} --help").stdout)
        self.assertRegex(succeed("--version").stdout, r"^tkgcn \d+\.\d+\.\d+\n")

    def test_config_lists_keys(self):
        self.assertIn("### `paper`", succeed("config model").stdout)
        self.assertIn("| `frames` | `1500` |", succeed("config simulator").stdout)

    def test_config_resolves_options(self):
        values = succeed("config model --preset dmd --set seed=7").stdout
        self.assertIn("seed: 7\n", values)
        self.assertIn("codec.kind: pod\n", values)

    def test_wrong_usage_exits_with_2(self):
        train = f"{TRAIN} --series wave.npy --out new"
        for line, phrase in [
            ("", "Commands:"),
            ("fly", "no command 'fly'"),
            ("info", "needs FILE"),
            ("info a b", "argument 'b'"),
            ("info model --out x", "no option '--out'"),
            ("config heart", "'heart'"),
            ("simulate --mesh builtin --out new.npy", "--protocol"),
            ("simulate --mesh builtin --protocol 4 --out new.npy", "'4'"),
            (f"{TRAIN} --series wave.npy", "needs --out"),
            (f"{TRAIN} --series --out new", "--series needs a value"),
            (f"{train} --frames", "--frames needs a value"),
            (f"{train} --out other", "given twice"),
            (f"{train} --frames 10", "must be A:B"),
            (f"{train} --frames -5:10", "must be A:B"),
            (f"{train} --frames 0:99999999999999999999", "must be A:B"),
            (f"{train} --frames 9:9", "holds no frame"),
            (f"{train} --dt 0", "positive"),
            (f"{train} --seed x", "seed must be an integer"),
            (f"{train} --preset papr", "paper"),
            (f"{train} --set seed", "KEY=VALUE"),
            (f"{train} --set latent=4", "'codec.latent'"),
            ("forecast model --series wave.npy --horizon 0 --out new.npy", "--horizon must be"),
            ("train --series wave.npy --out new", "needs --mesh"),
            ("evaluate model --series wave.npy --cardiac maybe", "yes or no"),
            ("evaluate --forecast wave.npy --series wave.npy --frames 0:9 --origins 2", "one origin"),
            ("compare --mesh grid.pts --series wave.npy --presets dmd,papr", "paper"),
            ("compare --mesh grid.pts --series wave.npy --presets dmd,var,dmd", "dmd twice"),
            ("spectrum model --frames 0:9", "needs --series"),
            ("evaluate --series wave.npy", "either MODEL or --forecast"),
            ("evaluate --forecast wave.npy --series wave.npy", "needs the --frames"),
        ]:
            self.assert_fails(line, 2, phrase)

    def test_a_full_disk_under_stdout_is_a_failure(self):
        with open("/dev/full", "w") as full:
            self.assertEqual(tkgcn("info wave.npy", stdout=full).returncode, 1)


class Info(Case):
    def facts(self, name):
        return json.loads(succeed(f"info {name} --json").stdout)

    def test_sizes(self):
        self.assertEqual(self.facts("grid.fac"), {"kind": "mesh", "nodes": 36, "edges": 85})
        self.assertEqual(self.facts("wave.npy"), {"kind": "series", "frames": 60, "nodes": 36, "channels": 1})
        self.assertEqual(succeed("info grid.pts").stdout, "kind: mesh\nnodes: 36\nedges: 85\n")

    def test_the_settings_of_a_model_train_it_again(self):
        facts = self.facts("model")
        self.assertEqual((facts["nodes"], facts["edges"], facts["time_step"]), (36, 85, 0.25))
        Path("again.yaml").write_text(facts["config"])
        succeed(
            "train --mesh grid.pts --series wave.npy --frames 5:45 --dt .25 --config again.yaml --out again"
        )
        self.assert_same_file("again", "model")

    def test_bad_files(self):
        Path("cut").write_bytes(Path("model").read_bytes()[:-1])
        self.assert_fails("info cut", 1, "is cut")
        self.assert_fails("info tiny.yaml", 1, "not a safetensors file")
        self.assert_fails("info none.npy", 1, "none.npy: No such file")


class Simulate(Case):
    def test_a_protocol_excites_the_builtin_mesh(self):
        nodes = json.loads(succeed("info builtin --json").stdout)["nodes"]
        done = succeed("simulate --mesh builtin --protocol 1 --set frames=70 --out beat.npy")
        shape, voltage = load("beat.npy")
        self.assertEqual((shape, done.stdout), ((70, nodes), ""))
        self.assertTrue(0.9 < max(voltage) < 1.5)

    def test_set_wins_over_the_file_and_rest_gets_a_warning(self):
        Path("rest.yaml").write_text("frames: 9\n")
        done = succeed("simulate --set frames=4 --mesh builtin --config rest.yaml --out rest.npy")
        self.assertEqual(load("rest.npy")[0][0], 4)
        self.assertIn("no stimulus", done.stderr)

    def test_a_bad_file_of_settings_names_its_line(self):
        Path("bad.yaml").write_text("frames: 9\nprotocl: 1\n")
        self.assert_fails(
            "simulate --mesh builtin --config bad.yaml --out new.npy", 1, "line 2", "'protocol'"
        )


class Train(Case):
    def test_frames_outside_the_range_have_no_effect(self):
        save("holes.npy", (FRAMES, NODES), [math.nan] * 5 * NODES + wave(range(5, 45)) + [1e6] * 15 * NODES)
        succeed(f"{TRAIN} --series holes.npy --frames 5:45 --dt 0.25 --out same")
        self.assert_same_file("same", "model")
        self.assert_fails(f"{TRAIN} --series holes.npy --frames 0:5 --out model", 1, "0:5 is missing")

    def test_the_seed_changes_the_forecast(self):
        succeed(f"{TRAIN} --series wave.npy --frames 5:45 --dt 0.25 --seed 99 --out other")
        scores = [
            succeed(f"evaluate {name} --series wave.npy --horizon 3").stdout for name in ("model", "other")
        ]
        self.assertNotEqual(*scores)

    def test_a_series_that_does_not_fit_gets_both_shapes(self):
        save("turned.npy", (NODES, FRAMES), wave(range(FRAMES)))
        save("foreign.npy", (FRAMES, 7), wave(range(FRAMES), 7))
        self.assert_fails(f"{TRAIN} --series turned.npy --out new", 1, "36 frames x 60 nodes", "transpose")
        self.assert_fails(f"{TRAIN} --series foreign.npy --out new", 1, "7 nodes", "36 nodes", "another mesh")
        self.assert_fails(f"{TRAIN} --series wave.npy --frames 0:61 --out new", 1, "has 60 frames")

    def test_a_diverged_run_keeps_the_old_model(self):
        save("huge.npy", (FRAMES, NODES), [1e30 * value for value in wave(range(FRAMES))])
        self.assert_fails(f"{TRAIN} --series huge.npy --set scaling=none --out model", 1, "diverged")

    def test_the_output_is_checked_before_the_series_is_opened(self):
        os.symlink("grid.fac", "link")
        for out, phrase in [
            ("none/model", "folder does not exist"),
            (".", "Is a directory"),
            ("./tiny.yaml", "overwrite the input tiny.yaml"),
            ("link", "overwrite the input grid.fac"),
            ("wave.npy", "name of a mesh or a series"),
        ]:
            self.assert_fails(f"{TRAIN} --series none.npy --out {out}", 1, phrase)

    def test_progress_is_a_bar_on_a_terminal_and_lines_in_a_pipe(self):
        line = f"{TRAIN} --series wave.npy --out shown"
        plain = succeed(line).stderr
        self.assertRegex(plain, r"(?m)^codec (\d+)/\1  loss \S+  in \d+:\d\d$")
        self.assertNotIn("\033", plain)
        screen, terminal = pty.openpty()
        drawn = b""
        environment = {**os.environ, "TERM": "xterm"}
        with subprocess.Popen([PROGRAM, *line.split()], stderr=terminal, env=environment):
            os.close(terminal)
            with contextlib.suppress(OSError):  # how a terminal says that its program has ended
                while part := os.read(screen, 4096):
                    drawn += part
        os.close(screen)
        self.assertIn(b"\rcodec    [" + b"#" * 20 + b"]", drawn)


class Forecast(Case):
    def test_only_the_observed_frames_count(self):
        save("prompt.npy", (40, NODES), wave(range(5, 45)))
        succeed("forecast model --series wave.npy --frames 5:45 --horizon 520 --out long.npy")
        succeed("forecast --series prompt.npy --horizon 520 --threads 2 --out whole.npy model")
        self.assertEqual(load("long.npy")[0], (520, NODES))
        self.assert_same_file("long.npy", "whole.npy")

    def test_a_channel_axis_is_kept(self):
        save("one.npy", (FRAMES, NODES, 1), wave(range(FRAMES)))
        save("two.npy", (FRAMES, NODES, 2), wave(range(FRAMES), 2 * NODES))
        succeed(f"{TRAIN} --series two.npy --out pair")
        for model, series, channels in [("model", "one.npy", 1), ("pair", "two.npy", 2)]:
            succeed(f"forecast {model} --series {series} --horizon 3 --out next.npy")
            self.assertEqual(load("next.npy")[0], (3, NODES, channels))
        self.assert_fails(
            "forecast pair --series wave.npy --horizon 3 --out new.npy", 1, "36 nodes x 2 channels"
        )

    def test_another_time_step_is_refused(self):
        self.assert_fails(
            "forecast model --series wave.npy --horizon 3 --dt 0.5 --out new.npy", 1, "0.25 apart"
        )

    def test_bad_outputs(self):
        self.assert_fails("forecast model --series wave.npy --horizon 3 --out wave.npy", 1, "overwrite")
        self.assert_fails("forecast model --series wave.npy --horizon 3 --out model", 1, "overwrite")
        self.assert_fails("forecast model --series wave.npy --horizon 3 --out new.xlsx", 1, "end in .npy")


if __name__ == "__main__":
    unittest.main()
