"""Runs the tkgcn program, whose path is the first argument, on a small grid."""

import array
import ast
import math
import os
import shlex
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = str(Path(sys.argv.pop(1)).resolve())
SIDE, FRAMES = 6, 60
NODES = SIDE * SIDE
TINY = """\
preset: paper
codec: {latent: 4, channels: [4], bottleneck: [4], steps: 3, batch: 4}
stepper: {window: 8, steps: 3, batch: 2}
transformer: {width: 8, heads: 2, layers: 1, hidden: 8}
"""
TRAIN = "train --mesh grid.pts --config tiny.yaml --threads 1"


def tkgcn(line, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run([PROGRAM, *shlex.split(line)], text=True, check=False, **streams)


def succeed(line):
    done = tkgcn(line)
    assert done.returncode == 0, done.stderr
    return done


def save(name, shape, values):
    header = repr({"descr": "<f4", "fortran_order": False, "shape": shape}).encode() + b"\n"
    start = b"\x93NUMPY\1\0" + struct.pack("<H", len(header))
    Path(name).write_bytes(start + header + array.array("f", values).tobytes())


def load(name):
    header, data = Path(name).read_bytes()[10:].split(b"\n", 1)
    return ast.literal_eval(header.decode())["shape"], array.array("f", data)


def wave(frames, length=NODES):
    return [math.sin(0.3 * frame + 0.2 * node) for frame in frames for node in range(length)]


def fill_scratch_folder():
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    os.chdir(folder.name)
    Path("grid.pts").write_text("".join(f"{node % SIDE} {node // SIDE} 0\n" for node in range(NODES)))
    corners = [node for node in range(1, NODES - SIDE) if node % SIDE]
    Path("grid.fac").write_text(
        "".join(f"{a} {a + 1} {a + SIDE}\n{a + 1} {a + SIDE + 1} {a + SIDE}\n" for a in corners)
    )
    Path("tiny.yaml").write_text(TINY)
    save("wave.npy", (FRAMES, NODES), wave(range(FRAMES)))
    succeed(f"{TRAIN} --series wave.npy --frames 5:45 --dt 0.25 --out model")


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


class Case(unittest.TestCase):
    def assert_fails(self, line, status, *phrases):
        with self.subTest(line):
            before = snapshot()
            done = tkgcn(line)
            self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
            for phrase in phrases:
                self.assertIn(phrase, done.stderr)
            self.assertTrue(before == snapshot())

    def assert_same_file(self, first, second):
        self.assertTrue(Path(first).read_bytes() == Path(second).read_bytes())
