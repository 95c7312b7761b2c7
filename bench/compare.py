"""Times the preset `paper` in tuned PyTorch and in libtkgcn, one after the other, and prints the ratios.

Run it with a Python that has NumPy, SciPy and PyTorch.
"""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

# PyTorch is fastest when glibc keeps freed tensors instead of handing them back to the system.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": "4000000000", "MALLOC_TRIM_THRESHOLD_": "4000000000"}


def measure(command: list[str], environment: dict[str, str]) -> dict[str, float]:
    try:
        run = subprocess.run(
            command, env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True
        )
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"compare.py: {error}")
    return {name: float(value) for name, value in map(str.split, run.stdout.splitlines())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", help="a .pts file with its .fac beside it")
    parser.add_argument("series", help="a .npy file on that mesh")
    parser.add_argument("--bench", default="build/bench/tkgcn-bench", help="default: %(default)s")
    parser.add_argument("--threads", type=int, default=2, help="default: %(default)s")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each takes; default: %(default)s")
    arguments = parser.parse_args()
    if arguments.threads < 1 or arguments.rounds < 1:
        parser.error("--threads and --rounds must be at least 1")

    workload = [arguments.mesh, arguments.series, "--threads", str(arguments.threads)]
    peer = [sys.executable, str(Path(__file__).with_name("torch_bench.py")), *workload]
    ours, theirs = [], []
    for _ in range(arguments.rounds):
        ours.append(measure([arguments.bench, "paper", *workload], {}))
        theirs.append(measure(peer, KEEP_MEMORY))

    print(f"{'median':16}{'PyTorch':>10}{'libtkgcn':>10}{'ratio':>8}")
    for name in theirs[0]:
        torch_ms, our_ms = (statistics.median(turn[name] for turn in turns) for turns in (theirs, ours))
        print(f"{name:16}{torch_ms:10.2f}{our_ms:10.2f}{torch_ms / our_ms:8.2f}")


if __name__ == "__main__":
    main()
