"""Running commands in a folder outside the checkout, as a user of the library does."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(os.environ["TKGCN_SOURCE_DIR"])
VERSION = os.environ["TKGCN_VERSION"]


def scratch_folder():
    return Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="tkgcn-")))


def run(*command, cwd=None, **variables):
    """Returns the output of a command that must succeed."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    environment.pop("LD_LIBRARY_PATH", None)
    result = subprocess.run(command, cwd=cwd, env=environment, text=True, capture_output=True)
    if result.returncode != 0:
        raise AssertionError(f"{command} ended with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout
