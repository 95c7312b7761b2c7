#!/usr/bin/env python3
"""The page that --report writes."""

import base64
import json
import math
import re
import shlex
import shutil
import statistics
import unittest
from html.parser import HTMLParser
from pathlib import Path

from images import decode_png, panels
from support import NODES, SIDE, Case, fill_scratch_folder, save, succeed

setUpModule = fill_scratch_folder
EVALUATE = "evaluate model --series wave.npy --frames 5:45"


class Page(HTMLParser):
    """Each element, as [tag, attributes, the text that follows its start]."""

    def __init__(self, line):
        super().__init__()
        self.elements, self.result = [], json.loads(succeed(f"{line} --json --report page.html").stdout)
        self.feed(Path("page.html").read_text())

    def handle_starttag(self, tag, attrs):
        self.elements.append([tag, dict(attrs), ""])

    def handle_data(self, data):
        if self.elements:
            self.elements[-1][2] += data

    def texts(self, tag):
        return [text.strip() for name, _, text in self.elements if name == tag]

    def attributes(self, tag, key):
        return [held[key] for name, held, _ in self.elements if name == tag and key in held]

    def curves(self):
        paths = [path for path in self.attributes("path", "d") if "h0L" in path]
        return [[float(y) for y in re.findall(r"[ML][\d.]+ ([\d.]+)", path)] for path in paths]


class Reports(Case):
    def test_tables_and_charts_hold_the_scores(self):
        page = Page(EVALUATE)
        overall, steps = page.result["overall"]["forecast"], page.result["by_step"]["forecast"]["mse"]
        self.assertEqual(page.texts("td")[:3], [f"{overall[key]:.3e}" for key in ["mse", "mae", "relative"]])
        heights = page.curves()[2]
        scales = [steps, [math.log(error) for error in steps]]
        self.assertLess(min(statistics.correlation(heights, scale) for scale in scales), -0.999)
        low, median, high = statistics.quantiles(steps[5:10], method="inclusive")
        self.assertIn(
            f"forecast: median {median:.3e}, quartiles {low:.3e} and {high:.3e}", page.texts("title")
        )

    def test_a_saved_model_has_its_loss_curves_and_modes(self):
        page = Page(EVALUATE)
        self.assertEqual(page.attributes("img", "alt"), ["Forecast fields", "Koopman modes"])
        self.assertLessEqual({"forecast: codec", "forecast: stepper"}, set(page.texts("text")))
        self.assertEqual([len(curve) for curve in page.curves()[-2:]], [3, 3])

    def test_a_report_changes_no_score_and_needs_no_other_file(self):
        page = Page(f"{EVALUATE} --horizon 6 --origins 3")
        self.assertEqual(
            page.result, json.loads(succeed(f"{EVALUATE} --horizon 6 --origins 3 --json").stdout)
        )
        links = [held[key] for _, held, _ in page.elements for key in ("src", "href") if key in held]
        self.assertEqual({link.split(",")[0] for link in links}, {"data:image/png;base64"})

    def test_fields_are_those_of_each_method(self):
        save("levels.npy", (4, NODES), [level for level in (0, 2, 1, 2) for _ in range(NODES)])
        save("guess.npy", (2, NODES), [2] * NODES + [1] * NODES)
        page = Page(
            "evaluate --forecast guess.npy --series levels.npy --frames 0:2 --mesh grid.pts --cardiac no"
        )
        image = decode_png(base64.b64decode(page.attributes("img", "src")[0].split(",")[1], validate=True))
        truth, guess, persistence = ([panel[99][99] for panel in row] for row in panels(image, 300)[:3])
        self.assertNotEqual(truth[0], truth[1])
        self.assertEqual((guess, persistence), (truth[::-1], [truth[1]] * 2))

    def test_names_stay_text(self):
        name = "<img src=x onerror=\"a('b')\">&amp;<script>%s<!--"
        shutil.copy("model", name)
        shutil.copy("wave.npy", f"{name}.npy")
        plain = Page(EVALUATE)
        page = Page(f"evaluate {shlex.quote(name)} --series {shlex.quote(name)}.npy --frames 5:45")
        self.assertEqual([tag for tag, _, _ in page.elements], [tag for tag, _, _ in plain.elements])
        self.assertEqual(page.texts("dd")[:2], [name, f"{name}.npy"])
        self.assertIn(f"{name}.npy", page.texts("title")[0])

    def test_units_from_a_file_stay_text(self):
        head = f"x:{NODES} y:1 z:1 t:60 type:float systeme:little_endian inc_t:0.25"
        head += ' unites:<b>mV unites_t:"><i>ms'
        values = Path("wave.npy").read_bytes()[-4 * 60 * NODES :]
        Path("units.igb").write_bytes(head.encode().ljust(1023) + b"\f" + values)
        page = Page("evaluate model --series units.igb --frames 5:45")
        self.assertFalse({"b", "i"} & {tag for tag, _, _ in page.elements})
        self.assertIn('time after the last observed frame ("><i>ms)', page.texts("text"))
        self.assertTrue(page.attributes("svg", "aria-label")[2].endswith("(<b>mV)"))

    def test_compare_ranks_and_shows_beats_and_failures(self):
        beats = [max(0, 1 - (t - node % SIDE) % 12 / 6) for t in range(60) for node in range(NODES)]
        save("beats.npy", (60, NODES), beats)
        page = Page(
            "compare --mesh grid.pts --series beats.npy --horizon 14 --presets paper,persistence,replay"
            " --cardiac yes --set stepper.window=100"
        )
        names = [text for text in page.texts("th") if text in ("paper", "persistence", "replay")]
        self.assertEqual(names, ["replay", "persistence", "paper", "replay", "persistence"])
        self.assertIn("failed: " + page.result["failures"]["paper"], page.texts("td"))
        self.assertEqual(page.attributes("img", "alt"), ["Forecast fields", "Activation maps"])
        self.assertFalse([path for path in page.attributes("path", "d") if "nan" in path or "inf" in path])

    def test_activation_maps_start_between_beats(self):
        beats = [0 <= (t - node % SIDE) % 16 < 3 for t in range(64) for node in range(NODES)]
        save("paced.npy", (64, NODES), beats)
        page = Page("compare --mesh grid.pts --series paced.npy --frames 0:35 --presets replay --cardiac yes")
        self.assertIn("from t = 6 on", " ".join(page.texts("p")))

    def test_without_coordinates_there_are_charts_alone(self):
        succeed("forecast model --series wave.npy --frames 5:45 --horizon 1 --out next.npy")
        page = Page("evaluate --forecast next.npy --series wave.npy --frames 5:45")
        self.assertEqual((len(page.texts("img")), len(page.texts("svg"))), (0, 3))
        self.assertIn("--mesh", " ".join(page.texts("p")))

    def test_a_bad_report_is_refused_before_the_work(self):
        self.assert_fails(f"{EVALUATE} --report wave.npy", 2, "must end in .html")
        self.assert_fails(f"{EVALUATE} --report none/page.html", 1, "folder does not exist")
        self.assert_fails(f"{EVALUATE} --view 0,0", 2, "needs --report")
        self.assert_fails(f"{EVALUATE} --mesh builtin --report new.html", 1, "1094 nodes")


if __name__ == "__main__":
    unittest.main()
