#!/usr/bin/env python3
"""Rules that hold across the source tree: the layers of lib/, and the form of the public headers."""

import os
import re
import shlex
import subprocess
import unittest
from pathlib import Path

ROOT = Path(os.environ["TKGCN_SOURCE_DIR"])
HEADERS = sorted((ROOT / "include/tkgcn").glob("*.h"))

# A folder may include these, and whatever these may include.
LAYERS = {
    "base": [],
    "kernel": ["base"],
    "linalg": ["kernel"],
    "format": ["base"],
    "graph": ["base"],
    "nn": ["linalg", "graph"],
    "model": ["nn", "format"],
    "forecast": ["model"],
    "train": ["forecast"],
    "cardiac": ["graph", "kernel", "format"],
    "io": [],
}

# libtkgcn-io links its own copy of these, which is sound because they hold no state.
STATELESS = {f"base/{name}.h" for name in ["failure", "file", "float_state", "memory", "number"]}


def reach(layer):
    return {layer}.union(*map(reach, LAYERS[layer]))


def may_include(layer, header):
    if layer == "io" and header in STATELESS:
        return True
    if header == "tkgcn/io.h":
        return layer == "io"
    folder = header.split("/")[0]
    return ".." not in header and (folder not in LAYERS or folder in reach(layer))


class Layers(unittest.TestCase):
    def test_every_folder_has_a_layer(self):
        self.assertEqual({path.name for path in (ROOT / "lib").iterdir() if path.is_dir()}, set(LAYERS))

    def test_a_folder_includes_only_the_layers_below_it(self):
        breaches = [
            f"{path.relative_to(ROOT)} includes {header}"
            for layer in LAYERS
            for path in (ROOT / "lib" / layer).rglob("*.[ch]")
            for header in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE)
            if not may_include(layer, header)
        ]
        self.assertEqual(breaches, [])


class Headers(unittest.TestCase):
    def assert_each_compiles(self, compiler, options):
        strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{ROOT}/include"]
        for header in HEADERS:
            twice = f"#include <tkgcn/{header.name}>\n" * 2
            command = [*shlex.split(compiler), *options.split(), *strict, "-"]
            result = subprocess.run(command, input=twice, text=True, capture_output=True)
            self.assertEqual(result.returncode, 0, result.stderr)

    def test_each_compiles_alone_as_c99(self):
        self.assert_each_compiles(os.environ.get("CC", "cc"), "-x c -std=c99 -Wstrict-prototypes")

    def test_each_compiles_alone_as_cpp(self):
        self.assert_each_compiles(os.environ.get("CXX", "c++"), "-x c++ -std=c++11")

    def test_functions_have_c_linkage(self):
        for header in HEADERS:
            text = header.read_text()
            self.assertTrue("TKGCN_API" not in text or 'extern "C" {' in text, header.name)

    def test_one_header_brings_the_whole_core(self):
        included = set(re.findall(r"#include <tkgcn/(.+)>", (ROOT / "include/tkgcn/tkgcn.h").read_text()))
        self.assertEqual(included, {header.name for header in HEADERS} - {"tkgcn.h", "io.h"})

    def test_files_and_enum_values_are_documented(self):
        # Doxygen is silent about a whole file with no @file, and about the values of an enum.
        for header in HEADERS:
            text = header.read_text()
            self.assertTrue(text.startswith("/** @file"), header.name)
            for values in re.findall(r"typedef enum \w+ \{(.*?)\}", text, re.DOTALL):
                for value in re.findall(r"^ +TKGCN_.*", values, re.MULTILINE):
                    self.assertRegex(value, r"= -?\d+,? +/\*\*<")


if __name__ == "__main__":
    unittest.main()
