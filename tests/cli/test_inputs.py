#!/usr/bin/env python3
"""Known inputs, parameters, several runs, missing values and corrections on the command line."""

import json
import math
import random
import unittest

from support import FRAMES, NODES, Case, fill_scratch_folder, load, save, succeed, tkgcn, wave

LINEAR = "--mesh grid.pts --preset dmd --set regression.ridge=1e-12 --set regression.skip=0 --threads 1"
SHAPE = [1 + node / NODES for node in range(NODES)]


def response(pulses, level=0):
    """x' = 0.9 x + u + level, spread over the nodes."""
    state, values = 0, []
    for pulse in pulses:
        state = 0.9 * state + pulse + level
        values += [state * weight for weight in SHAPE]
    return values


def save_run(name, seed, level=0, frames=FRAMES):
    pulses = random.Random(seed).choices([0, 0, 0, 1], k=frames)
    save(f"{name}.npy", (frames, NODES), response(pulses, level))
    save(f"{name}_u.npy", (frames, 1), pulses)
    save(
        f"{name}_field.npy",
        (frames, NODES),
        [pulse * (node < 4) for pulse in pulses for node in range(NODES)],
    )


def setUpModule():
    fill_scratch_folder()
    save_run("a", 1)
    succeed(f"train {LINEAR} --series a.npy --inputs a_u.npy --frames 7:50 --out driven")


def result(line):
    return json.loads(succeed(f"{line} --json").stdout)


def error(options, method="forecast"):
    return result(f"evaluate {options}")["overall"][method]["mse"]


class Inputs(Case):
    def test_a_pulse_lands_on_the_frame_of_its_row(self):
        save("rest.npy", (10, NODES), [0] * 10 * NODES)
        save("pulse.npy", (15, 1), [frame == 12 for frame in range(15)])
        succeed(
            "forecast driven --series rest.npy --inputs pulse.npy --frames 9:10 --horizon 5 --out next.npy"
        )
        for value, expected in zip(load("next.npy")[1][::NODES], [0, 0, 1, 0.9, 0.81], strict=True):
            self.assertAlmostEqual(value, expected, 3)

    def test_the_shape_tells_where_inputs_act(self):
        succeed(f"train {LINEAR} --series a.npy --inputs a_field.npy --frames :50 --out nodal")
        self.assertLess(error("nodal --series a.npy --inputs a_field.npy --horizon 10"), 1e-6)
        for name, per_node in [("driven", False), ("nodal", True)]:
            facts = result(f"info {name}")
            self.assertEqual(
                (facts["inputs"], facts["inputs_per_node"], facts["shortest_prompt"]), (1, per_node, 1)
            )

    def test_the_field_of_another_mesh_gets_a_note(self):
        save("wide.npy", (FRAMES, NODES + 1), wave(range(FRAMES), NODES + 1))
        for name, is_noted in [("wide", True), ("a_u", False), ("a_field", False)]:
            notes = succeed(f"train {LINEAR} --series a.npy --inputs {name}.npy --out noted").stderr
            self.assertEqual("inputs of the whole mesh" in notes, is_noted)

    def test_inputs_that_do_not_fit(self):
        save("unknown.npy", (FRAMES, 1), [0] * 55 + [math.nan] * 5)
        save("foreign.npy", (FRAMES, 5, 1), [0] * 5 * FRAMES)
        forecast = "--series a.npy --frames :50 --horizon 10 --out new.npy"
        for line, phrase in [
            (f"driven {forecast}", "no --inputs, but the model has --inputs of 1 value for the whole mesh"),
            (f"model {forecast} --inputs a_u.npy", "the model has no --inputs"),
            (f"driven {forecast} --inputs a_field.npy", "1 value per node"),
            (f"driven {forecast} --inputs a_u.npy --parameters 1", "1 --parameters, but the model has 0"),
            (f"driven {forecast} --inputs unknown.npy", "frame 55, node 0 is NaN"),
            (f"driven {forecast} --inputs foreign.npy", "5 nodes"),
            ("driven --series a.npy --inputs a_u.npy --horizon 3 --out new.npy", "60 rows, but needs 63"),
            ("driven --series a.npy --inputs a_u.npy --horizon 3 --out a_u.npy", "overwrite the input"),
        ]:
            self.assert_fails(f"forecast {line}", 1, phrase)
        self.assert_fails(f"forecast driven {forecast} --parameters 1,x", 2, "numbers between commas")

    def test_baselines_stand_beside_a_driven_model(self):
        options = "--series a.npy --inputs a_u.npy --frames 7:50 --horizon 5 --origins 2"
        scores = result(f"evaluate driven {options}")
        self.assertEqual(scores["failures"], {})
        self.assertLess(scores["overall"]["forecast"]["mse"], 1e-6)
        ranks = result(
            f"compare --mesh grid.pts {options} --set period=9 --presets replay,persistence,dmd,var"
        )
        self.assertEqual(ranks["failures"], {})
        self.assertEqual(ranks["overall"]["replay"], scores["overall"]["replay"])
        self.assertLess(ranks["overall"]["dmd"]["mse"], 0.01 * ranks["overall"]["persistence"]["mse"])

    def test_each_series_has_its_own_inputs_and_parameters(self):
        for name, seed, level, frames in [("low", 2, 0, 40), ("high", 3, 1, 70), ("mid", 4, 0.5, 30)]:
            save_run(name, seed, level, frames)
        low = "--series low.npy --inputs low_u.npy --parameters 0,7"
        high = "--series high.npy --parameters 1,7 --inputs high_u.npy"
        done = succeed(f"train {LINEAR} {low} {high} --frames 5: --out both")
        self.assertIn("trained on 100 frames", done.stderr)
        options = "both --series mid.npy --inputs mid_u.npy --horizon 20"
        self.assertLess(error(f"{options} --parameters 0.5,7"), 1e-6)
        self.assertGreater(error(f"{options} --parameters 1,7"), 1)
        self.assert_fails(f"train {LINEAR} {low} --series high.npy --out new", 1, "but low.npy has --inputs")
        self.assert_fails(f"train {LINEAR} {low} --inputs a_u.npy --out new", 2, "after its own --series")

    def test_the_time_of_day_counts_from_the_start_of_the_file(self):
        save(
            "day.npy",
            (FRAMES, NODES),
            response([math.cos(2 * math.pi * frame / 11) for frame in range(FRAMES)]),
        )
        succeed(f"train {LINEAR} --series day.npy --set period=11 --frames 3:45 --out daily")
        self.assertLess(error("daily --series day.npy --frames 49:50 --horizon 10"), 1e-6)

    def test_simulate_writes_its_stimulus_and_state(self):
        line = "simulate --mesh builtin --protocol 1 --set frames=30 --out v.npy --out-state s.npy"
        succeed(f"{line} --out-stimulus u.npy")
        (shape, voltage), (state_shape, state), (_, stimulus) = map(load, ["v.npy", "s.npy", "u.npy"])
        self.assertEqual((state_shape, state[::2], len(stimulus)), ((*shape, 2), voltage, len(voltage)))
        self.assertGreater(max(state[1::2]), 0)
        first = [
            next(i for i, value in enumerate(values) if value) // shape[1] for values in (voltage, stimulus)
        ]
        self.assertEqual(*first)
        self.assert_fails(f"{line} --out-stimulus s.npy", 2, "both name s.npy")


class Gaps(Case):
    def test_a_short_series_is_told_a_length_that_is_enough(self):
        line = "train --mesh grid.pts --series wave.npy --set codec.steps=1 --set stepper.steps=1 --out brief"
        needed = int(tkgcn(f"{line} --frames :5").stderr.split("needs at least ")[1].split()[0])
        self.assert_fails(f"{line} --frames :{needed - 1}", 1, f"needs at least {needed}")
        succeed(f"{line} --frames :{needed}")
        far = "--config tiny.yaml --set koopman.horizon=20"
        self.assert_fails(f"{line} --frames :2 {far}", 1, "koopman.horizon")

    def test_a_mask_means_the_same_as_nan(self):
        known = random.Random(0).choices([1, 0], [4, 1], k=FRAMES * NODES)
        save("mask.npy", (FRAMES, NODES), known)
        for name, filler in [("gaps", math.nan), ("junk", math.inf)]:
            values = [
                value if flag else filler for value, flag in zip(wave(range(FRAMES)), known, strict=True)
            ]
            save(f"{name}.npy", (FRAMES, NODES), values)
        note = succeed(f"train {LINEAR} --series gaps.npy --out first").stderr
        self.assertIn(f"{known.count(0)} values ({100 * known.count(0) / len(known):.3g}%)", note)
        succeed(f"train {LINEAR} --series junk.npy --mask mask.npy --out second")
        self.assert_same_file("first", "second")
        self.assertEqual(
            result("evaluate first --series gaps.npy --horizon 9"),
            result("evaluate first --series junk.npy --mask mask.npy --horizon 9"),
        )
        self.assert_fails(f"train {LINEAR} --series junk.npy --out new", 1, "infinite")
        self.assert_fails(
            f"train {LINEAR} --series junk.npy --mask a_u.npy --out new", 1, "a_u.npy is 60 frames x 1"
        )

    def test_an_observation_corrects_the_frames_after_it(self):
        save("still.npy", (FRAMES, NODES), [0] * FRAMES * NODES)
        save("none.npy", (FRAMES, 1), [0] * FRAMES)
        save("seen.npy", (FRAMES, NODES), [math.nan] * 52 * NODES + SHAPE + [math.nan] * 7 * NODES)
        options = (
            "driven --series still.npy --inputs none.npy --frames :50 --horizon 5 --observations seen.npy"
        )
        succeed(f"forecast {options} --out next.npy")
        steps = result(f"evaluate {options}")["by_step"]
        mean = sum(SHAPE) / NODES
        for step, expected in enumerate([0, 0, 0, 0.9, 0.81]):
            self.assertAlmostEqual(load("next.npy")[1][step * NODES], expected, 3)
            self.assertAlmostEqual(steps["forecast"]["mae"][step], expected * mean, 3)
            self.assertAlmostEqual(steps["persistence"]["mae"][step], mean if expected else 0, 5)


if __name__ == "__main__":
    unittest.main()
