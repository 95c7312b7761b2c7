#!/usr/bin/env python3
"""What tkgcn render draws."""

import itertools
import math
import unittest
from pathlib import Path

from images import WHITE, decode_gif, decode_png, lightness, panels
from support import NODES, SIDE, Case, fill_scratch_folder, save, succeed

SIZE = 48
GRID = "--mesh grid.pts --series"
XS, YS = [node % SIDE for node in range(NODES)], [node // SIDE for node in range(NODES)]


def flat(levels):
    return [level for level in levels for _ in range(NODES)]


def setUpModule():
    fill_scratch_folder()
    save("ramps.npy", (1, NODES, 2), itertools.chain(*zip(XS, YS, strict=True)))
    save("levels.npy", (10, NODES), flat(range(10)))
    save("ahead.npy", (6, NODES), flat(range(5, 11)))
    save("stuck.npy", (7, NODES), flat([3] * 7))


def draw(options, size=SIZE):
    succeed(f"render {options} --size {size} --out out.png")
    return decode_png(Path("out.png").read_bytes())


def film(options):
    succeed(f"render {options} --size {SIZE} --out out.GIF")
    return [panels(frame, SIZE) for frame in decode_gif(Path("out.GIF").read_bytes())]


def only_panel(options):
    [[panel]] = panels(draw(options), SIZE)
    return panel


def brightest_side(panel):
    places = {"left": (0.1, 0.5), "right": (0.9, 0.5), "top": (0.5, 0.1), "bottom": (0.5, 0.9)}
    return max(places, key=lambda side: lightness(panel, *places[side]))


def middles(options):
    return [[panel[20][20] for panel in row] for row in panels(draw(options), SIZE)]


def write_mesh(name, points, faces):
    Path(f"{name}.pts").write_text("".join(f"{x} {y} {z}\n" for x, y, z in points))
    Path(f"{name}.fac").write_text("".join(f"{a + 1} {b + 1} {c + 1}\n" for a, b, c in faces))


def grid_faces():
    return [[int(word) - 1 for word in line.split()] for line in Path("grid.fac").read_text().splitlines()]


class Fields(Case):
    def test_lightness_rises_with_the_value(self):
        panel = only_panel(f"{GRID} ramps.npy")
        along = [lightness(panel, across / 10) for across in range(1, 10)]
        self.assertTrue(all(b > a + 5 for a, b in itertools.pairwise(along)), along)

    def test_a_sheet_is_seen_face_on_and_can_be_turned(self):
        for options, side in [("", "right"), ("--channel 1", "top"), ("--view 180,90", "left")]:
            self.assertEqual(brightest_side(only_panel(f"{GRID} ramps.npy {options}")), side)
        self.assertEqual(brightest_side(only_panel(f"{GRID} ramps.npy --view 0,90,90")), "top")
        write_mesh("wall", [(7e5, 1e-3 * x, 1e-3 * y) for x, y in zip(XS, YS, strict=True)], grid_faces())
        self.assertEqual(brightest_side(only_panel("--mesh wall.pts --series ramps.npy --channel 1")), "top")

    def test_winding_changes_no_pixel(self):
        points = [(x, y, math.sin(x) + math.cos(y)) for x, y in zip(XS, YS, strict=True)]
        write_mesh("even", points, grid_faces())
        write_mesh("mixed", points, [face[:: 1 if i % 3 else -1] for i, face in enumerate(grid_faces())])
        even, mixed = (draw(f"--mesh {name}.pts --series levels.npy --at 5") for name in ["even", "mixed"])
        self.assertTrue(even == mixed)

    def test_a_curved_surface_is_shaded_smoothly(self):
        arch = [
            (3 * math.sin(0.4 * x - 1), y, 3 * math.cos(0.4 * x - 1)) for x, y in zip(XS, YS, strict=True)
        ]
        write_mesh("arch", arch, grid_faces())
        panel = only_panel("--mesh arch.pts --series levels.npy --at 9 --range 0,9 --view 0,90")
        along = [lightness(panel, across / 46) for across in range(2, 44)]
        self.assertGreater(max(along) - min(along), 25)
        self.assertLess(max(abs(a - b) for a, b in itertools.pairwise(along)), 7)

    def test_slanted_edges_are_anti_aliased(self):
        image = draw(f"{GRID} levels.npy --at 0 --range 0,9 --view 30,90", size=100)
        first_inked = {next(pixel for pixel in row if pixel != WHITE) for row in image[45:105]}
        self.assertGreaterEqual(len(first_inked), 4)

    def test_a_volume_shows_its_nearest_face(self):
        corners = [f"{x} {y} {z}\n" for z in (0, 1) for x, y in [(0, 0), (1, 0), (1, 1), (0, 1)]]
        Path("cube.pts").write_text("8\n" + "".join(corners))
        Path("cube.elem").write_text("1\nHx 0 1 2 3 4 5 6 7 0\n")
        save("height.npy", (1, 8), [0] * 4 + [9] * 4)
        ends = middles(f"{GRID} levels.npy --at 0,9")[0]
        for elevation, expected in zip([-90, 90], ends, strict=True):
            self.assertEqual(
                middles(f"--mesh cube.pts --series height.npy --view 0,{elevation}"), [[expected]]
            )

    def test_missing_values_are_grey(self):
        save("gaps.npy", (1, NODES), [x if x > 2 else math.nan for x in XS])
        row = only_panel(f"{GRID} gaps.npy")[20]
        self.assertEqual([len(set(row[x])) for x in (5, 40)], [1, 3])

    def test_a_network_has_nodes_and_edges_and_needs_coordinates(self):
        Path("net.csv").write_text("from,to\n0,1\n")
        Path("places.csv").write_text("x,y\n0,0\n1,0\n")
        save("pair.npy", (1, 2), [0, 1])
        image = draw("--mesh net.csv --coordinates places.csv --series pair.npy", size=200)
        row = max(image, key=lambda pixels: sum(pixel != WHITE for pixel in pixels[:200]))
        inked = [pixel for pixel in row[:222] if pixel != WHITE]
        self.assertGreater(inked[4][2], inked[4][0] + 50)
        self.assertEqual(len(set(inked[100])), 1)
        self.assertGreater(inked[-5][0], inked[-5][2] + 50)
        self.assert_fails("render --mesh net.csv --series pair.npy --out new.png", 1, "--coordinates")

    def test_text_is_drawn_whatever_its_bytes(self):
        plain, titled = (
            draw(f"{GRID} ramps.npy"),
            draw(f"{GRID} ramps.npy --title 'Größe \udcff %s {'w' * 30}'"),
        )
        self.assertGreater(len(titled[0]), len(plain[0]) + 200)
        self.assertGreater(sum(max(pixel) < 100 for row in titled[:25] for pixel in row), 200)


class Subjects(Case):
    FORECASTS = f"{GRID} levels.npy --frames 0:4 --forecast ahead.npy --forecast stuck.npy"

    def test_methods_are_in_rows_and_times_in_columns(self):
        [level] = middles(f"{GRID} levels.npy --at 0,1,2,3,4,5,6,7,8,9")
        self.assertEqual(len(set(level)), 10)
        expected = [[level[4], level[8]], [level[5], level[9]], [level[3], level[3]]]
        self.assertEqual(middles(f"{self.FORECASTS} --at 1,5 --range 0,9"), expected)
        self.assertEqual([len(row) for row in middles(self.FORECASTS)], [6, 6, 6])

    def test_errors_are_red_above_the_truth_and_blue_below(self):
        [[above], [below]] = middles(f"{self.FORECASTS} --show error --at 1")
        self.assertGreater(above[0], above[2] + 80)
        self.assertGreater(below[2], below[0] + 80)

    def test_activation_runs_from_light_to_dark_and_skips_a_beat_under_way(self):
        beats = [40 if t < 2 or 0 <= t - 5 - 2 * x < 4 else -85 for t in range(25) for x in XS]
        save("beats.npy", (25, NODES), beats)
        panel = only_panel(f"{GRID} beats.npy --show activation")
        self.assertGreater(lightness(panel, 0.06), lightness(panel, 0.5) + 30)
        self.assertGreater(lightness(panel, 0.5), lightness(panel, 0.94) + 30)
        row = only_panel(f"{GRID} beats.npy --show activation --frames 0:10")[20]
        self.assertEqual([len(set(row[x])) for x in (10, 40)], [3, 1])

    def test_a_mode_has_the_shape_of_a_standing_wave(self):
        shapes = [(x - 2.5, 0.5 * (y - 2.5)) for x, y in zip(XS, YS, strict=True)]
        frames = [a * math.cos(0.5 * t) + b * math.sin(0.5 * t) for t in range(80) for a, b in shapes]
        save("standing.npy", (80, NODES), frames)
        succeed("train --mesh grid.pts --series standing.npy --preset dmd --out linear")
        [[real], [imaginary]] = panels(draw("linear --series standing.npy --show modes --modes 1"), SIZE)
        for panel in (real, imaginary):
            self.assertGreater(lightness(panel), 200)
            warmth = sorted((panel[y][x][0] - panel[y][x][2]) for x in (2, -3) for y in (2, -3))
            self.assertTrue(warmth[0] < -20 and warmth[3] > 20, warmth)

    def test_a_film_shows_every_frame_in_the_colours_of_a_picture(self):
        [level] = middles(f"{GRID} levels.npy --at 0,1,2,3,4,5,6,7,8,9")
        frames = film(f"{self.FORECASTS} --range 0,9")
        self.assertEqual(len(frames), 6)
        for step, [row] in enumerate(frames):
            for panel, value in zip(row, [4 + step, min(9, 5 + step), 3], strict=True):
                self.assertLess(math.dist(panel[20][20], level[value]), 12)

    def test_a_film_turns(self):
        succeed(f"render {GRID} ramps.npy --turn 360 --size 64 --out turn.gif")
        frames = decode_gif(Path("turn.gif").read_bytes())
        self.assertEqual(len(frames), 90)
        self.assertEqual([brightest_side(panels(frames[i], 44)[0][0]) for i in (0, 45)], ["right", "left"])


class Refusals(Case):
    def test_wrong_usage(self):
        for options, phrase in [
            ("--out new.jpg", ".png or .gif"),
            ("--view 30 --out new.png", "two or three angles"),
            ("--range 1,1 --out new.png", "LOW below HIGH"),
            ("--size 5000 --out new.png", "32 to 2048"),
            ("--turn 90 --out new.png", "needs a .gif"),
            ("--show activation --out new.gif", "nothing would move"),
            ("--show activation --at 1 --out new.png", "--at does not go"),
            ("--show waves --out new.png", "'waves'"),
            ("--show error --out new.png", "needs --forecast"),
            ("--show modes --out new.png", "needs MODEL"),
            ("--at 1,,2 --out new.png", "'1,,2'"),
            ("--names a,b --out new.png", "2 names"),
            ("--forecast ahead.npy --out new.png", "--frames A:B"),
        ]:
            self.assert_fails(f"render {GRID} levels.npy {options}", 2, phrase)

    def test_inputs_that_do_not_fit(self):
        for options, phrase in [
            (f"{GRID} levels.npy --at 10", "are 0 to 9"),
            (f"{GRID} levels.npy --frames 0:4 --forecast ahead.npy --at 0", "are 1 to 6"),
            (f"{GRID} levels.npy --frames 0:10 --forecast ahead.npy", "no truth"),
            (f"{GRID} levels.npy --channel 1", "last channel is 0"),
            (f"{GRID} stuck.npy --show activation", "no node's voltage varies"),
            ("--mesh builtin --series levels.npy", "1094 nodes"),
            ("model --mesh builtin --show modes", "the model has 36"),
        ]:
            self.assert_fails(f"render {options} --out new.png", 1, phrase)


if __name__ == "__main__":
    unittest.main()
