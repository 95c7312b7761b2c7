#!/usr/bin/env python3
"""Embeds the source tree in another Meson project, static and without OpenMP."""

import json
import unittest

from outside import SOURCE, VERSION, run, scratch_folder

BUILD_FILE = """
project('host', 'c')
options = ['default_library=static', 'openmp=disabled', 'werror=true']
io = dependency('tkgcn-io', fallback: 'tkgcn', default_options: options)
executable('host', 'host.c', dependencies: io)
"""

PROGRAM = r"""
#include <stdio.h>
#include <tkgcn/io.h>
#include <tkgcn/tkgcn.h>

int main(void)
{
    tkgcn_model *model;
    printf("%s %d\n", tkgcn_version_string(), tkgcn_context_threads(NULL));
    return tkgcn_model_load(NULL, "absent", &model) != TKGCN_ERROR_IO || tkgcn_series_check_name("a.npy");
}
"""


class Subproject(unittest.TestCase):
    def test_the_host_gets_the_libraries_alone(self):
        host = scratch_folder()
        (host / "meson.build").write_text(BUILD_FILE)
        (host / "host.c").write_text(PROGRAM)
        (host / "subprojects").mkdir()
        (host / "subprojects/tkgcn").symlink_to(SOURCE)
        run("meson", "setup", "build", "--force-fallback-for=tkgcn", cwd=host)
        run("ninja", "-C", "build", cwd=host)

        self.assertEqual(run("build/host", cwd=host, OMP_NUM_THREADS=4), f"{VERSION} 1\n")
        targets = json.loads(run("meson", "introspect", "--targets", "build", cwd=host))
        self.assertEqual([target["name"] for target in targets if target["type"] == "executable"], ["host"])


if __name__ == "__main__":
    unittest.main()
