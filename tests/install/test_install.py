#!/usr/bin/env python3
"""Installs the build under another prefix than it was configured for, and uses it from there."""

import json
import os
import re
import shutil
import unittest

from outside import SOURCE, VERSION, run, scratch_folder

ROOT = scratch_folder()
LIBDIR = ROOT / os.environ["TKGCN_LIBDIR"].lstrip("/")
BINDIR = ROOT / os.environ["TKGCN_BINDIR"].lstrip("/")
CMAKE_PACKAGE = f"-Dtkgcn_DIR={LIBDIR}/cmake/tkgcn"

needs_shared = unittest.skipIf(os.environ["TKGCN_LIBRARY"] == "static", "no shared library was built")
needs_static = unittest.skipIf(os.environ["TKGCN_LIBRARY"] == "shared", "no static library was built")


def tkgcn(arguments, cwd=ROOT):
    return run(BINDIR / "tkgcn", *arguments.split(), cwd=cwd)


def setUpModule():
    run("meson", "install", "-C", os.environ["TKGCN_BUILD_DIR"], "--destdir", ROOT)
    tkgcn("simulate --mesh builtin --protocol 1 --set frame_interval=2 --set frames=300 --out past.npy")
    tkgcn("simulate --mesh builtin --protocol 1 --set frame_interval=2 --set frames=400 --out whole.npy")


class Examples(unittest.TestCase):
    def setUp(self):
        self.folder = shutil.copytree(SOURCE / "examples", ROOT / self.id())

    def assert_examples_work(self, shared):
        for program in ["train_forecast", "solver_loop", "forecast_file"]:
            self.assertEqual("libtkgcn" in run("readelf", "--dynamic", self.folder / program), shared)

        printed = float(run("./train_forecast", "model", cwd=self.folder).split()[-1])
        run("./forecast_file", "model", "../past.npy", "forecast.npy", cwd=self.folder)
        scores = tkgcn(
            "evaluate --forecast forecast.npy --series ../whole.npy --frames 0:300 --json", self.folder
        )
        overall = json.loads(scores)["overall"]
        self.assertAlmostEqual(printed / overall["forecast"]["mse"], 1, delta=0.01)
        self.assertLess(printed, overall["persistence"]["mse"] / 4)

        readings = re.findall(r"forecast (\S+), solver (\S+)", run(self.folder / "solver_loop"))
        self.assertEqual(len(readings), 5)
        for forecast, truth in readings:
            self.assertAlmostEqual(float(forecast), float(truth), delta=0.25)

    def build_with_make(self, *options):
        run("make", "--always-make", *options, cwd=self.folder, PKG_CONFIG_PATH=LIBDIR / "pkgconfig")

    def build_with_cmake(self, *options):
        run("cmake", ".", CMAKE_PACKAGE, *options, cwd=self.folder)
        run("cmake", "--build", self.folder)

    @needs_shared
    def test_pkg_config_shared(self):
        self.build_with_make()
        self.assert_examples_work(shared=True)

    @needs_static
    def test_pkg_config_static(self):
        self.build_with_make("STATIC=1")
        self.assert_examples_work(shared=False)

    @needs_shared
    def test_cmake_shared(self):
        self.build_with_cmake()
        self.assert_examples_work(shared=True)

    @needs_static
    def test_cmake_static(self):
        self.build_with_cmake("-Dtkgcn_USE_STATIC_LIBS=ON")
        self.assert_examples_work(shared=False)


class Package(unittest.TestCase):
    def test_every_part_states_the_same_version(self):
        self.assertIn(VERSION, tkgcn("--version"))
        versions = run(
            "pkg-config", "--modversion", "tkgcn", "tkgcn-io", PKG_CONFIG_PATH=LIBDIR / "pkgconfig"
        )
        self.assertEqual(versions.split(), [VERSION, VERSION])

    def test_cmake_accepts_only_compatible_versions(self):
        major, minor, _ = map(int, VERSION.split("."))
        requests = {
            "": True,
            f"{VERSION} EXACT": True,
            f"{major}.0": True,
            f"{major}.{minor + 1}": False,
            f"{major + 1}": False,
            f"{major}...{major + 1}": True,
        }
        for request, accepted in requests.items():
            folder = scratch_folder()
            (folder / "CMakeLists.txt").write_text(
                "cmake_minimum_required(VERSION 3.19)\nproject(host NONE)\n"
                f"find_package(tkgcn {request} QUIET NO_DEFAULT_PATH)\n"
                'message(STATUS "found=${tkgcn_FOUND}")\n'
            )
            self.assertIn(f"found={accepted:d}", run("cmake", ".", CMAKE_PACKAGE, cwd=folder), request)

    @needs_shared
    def test_the_libraries_export_the_declared_functions_and_nothing_else(self):
        declared = {"tkgcn": set(), "tkgcn-io": set()}
        for header in (SOURCE / "include/tkgcn").glob("*.h"):
            names = re.findall(r"^TKGCN_API [^(]*\b(tkgcn_\w+)\(", header.read_text(), re.MULTILINE)
            declared["tkgcn-io" if header.name == "io.h" else "tkgcn"].update(names)
        for library, names in declared.items():
            symbols = run(
                "nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBDIR / f"lib{library}.so"
            )
            self.assertEqual(set(symbols.split()), {f"{name}@@TKGCN_1.0" for name in names} | {"TKGCN_1.0"})

    @needs_shared
    def test_the_core_has_a_soname_and_loads_no_blis(self):
        dynamic = run("readelf", "--dynamic", LIBDIR / "libtkgcn.so")
        self.assertIn(f"[libtkgcn.so.{VERSION.split('.')[0]}]", dynamic)
        self.assertNotIn("libblis", dynamic)


if __name__ == "__main__":
    unittest.main()
