#!/usr/bin/env python3
"""Rebuilds the paper's Table 1 and the baseline comparison of its Fig. 8, and prints them as Markdown.

Each model and score is saved as it is made, under a digest of its settings and data, so the same command
goes on where it stopped. Empty the work folder after changing the library.
"""

import argparse
import hashlib
import json
import os
import platform
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
PRESETS = (
    "paper gcn-transformer transformer cnn-transformer lstm koopman dmd var "
    "persistence replay delay-dmd delay-kernel auto"
)
ROWS = {
    "tkgcn": ["preset=tkgcn"],
    "tkgcn-no-graph": ["preset=tkgcn", "codec.kind=pod"],
    "tkgcn-no-transformer": ["preset=tkgcn", "stepper.kind=none"],
    "tkgcn-no-koopman": ["preset=tkgcn", "regression.kind=none", "stepper.share=1"],
} | {name: [f"preset={name}"] for name in PRESETS.split()}
FIGURE_ROWS = ["tkgcn", "paper", "lstm", "koopman", "dmd", "var"]
SEED_COUNTS = {"tkgcn": 3}
PROTOCOLS = {1: "I", 2: "II", 3: "III"}

# The keys that bear on a trained codec, and a stepper that learns nothing, under which one is trained alone.
CODEC_KEYS = ("seed:", "scaling:", "codec.", "koopman.", "optimizer.")
IDLE_STEPPER = ["stepper.kind=replay", "replay.period=1", "regression.kind=none"]


class CommandFailed(Exception):
    """Holds what the command said."""


@dataclass
class Run:
    seconds: float
    scores: dict[str, Any]

    def thirds(self) -> list[float]:
        return [third["forecast"]["mse"] for third in self.scores["thirds"]]


# The runs of a row, one for each seed, or why there are none.
Outcome = list[Run] | str


def digest(*parts: str | bytes) -> str:
    data = b"\0".join(part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(data).hexdigest()[:12]


def as_options(settings: list[str]) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


def write_atomically(path: Path, text: str) -> None:
    temporary = path.with_suffix(".tmp")
    temporary.write_text(text)
    temporary.replace(path)


def tkgcn(options: argparse.Namespace, *words: str | Path) -> str:
    done = subprocess.run([options.tkgcn, *words], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        said = [
            line.removeprefix("tkgcn: ") for line in done.stderr.splitlines() if line.startswith("tkgcn: ")
        ]
        raise CommandFailed(said[0] if said else f"tkgcn {words[0]} ended with status {done.returncode}")
    return done.stdout


class Protocol:
    """One series, and the models that are trained on it."""

    def __init__(self, options: argparse.Namespace, number: int) -> None:
        self.options = options
        self.name = f"protocol{number}"
        self.mesh_digest = digest(
            options.mesh if options.mesh == "builtin" else Path(options.mesh).read_bytes()
        )
        self.series = options.series / f"{self.name}.npy" if options.series else self.simulate(number)
        self.common = [
            "--series",
            str(self.series),
            "--frames",
            f"0:{options.frames}",
            "--threads",
            str(options.threads),
        ]
        self.digest = digest(
            self.mesh_digest, self.series.read_bytes(), f"{options.frames} {options.threads}"
        )

    def simulate(self, number: int) -> Path:
        """The examples name nodes of the PhysioNet heart, so the built-in mesh finds its own sites."""
        builtin = self.options.mesh == "builtin"
        settings = (
            ["--protocol", str(number)] if builtin else ["--config", str(EXAMPLES / f"{self.name}.yaml")]
        )
        settings += ["--set", f"frames={self.options.frames + self.options.horizon}"]
        key = digest(self.mesh_digest, tkgcn(self.options, "config", "simulator", *settings))
        series: Path = self.options.work / f"{self.name}-{key}.npy"
        if not series.exists():
            tkgcn(self.options, "simulate", "--mesh", self.options.mesh, *settings, "--out", series)
        return series

    def train(self, label: str, key: str, words: list[str]) -> tuple[Path, float]:
        """A training that was cut short starts again, so that each time is that of an unbroken run."""
        model: Path = self.options.work / f"{self.name}-{digest(self.digest, key)}.safetensors"
        record = model.with_suffix(".seconds")
        if not (record.exists() and model.exists()):
            if self.options.report:
                raise CommandFailed("not run")
            print(f"{self.name}: training {label}", file=sys.stderr)
            Path(f"{model}.checkpoint").unlink(missing_ok=True)
            start = time.monotonic()
            tkgcn(
                self.options,
                "train",
                "--mesh",
                self.options.mesh,
                *self.common,
                *words,
                "--checkpoint",
                "0",
                "--out",
                model,
            )
            write_atomically(record, f"{time.monotonic() - start}\n")
        return model, float(record.read_text())

    def run(self, row: str, seed: int) -> Run:
        words = as_options([*self.options.set, *ROWS[row], f"seed={seed}"])
        settings = tkgcn(self.options, "config", "model", *words)
        codec_seconds = 0.0
        if not {"codec.kind: identity", "codec.kind: pod"} & set(settings.splitlines()):
            key = "\n".join(line for line in settings.splitlines() if line.startswith(CODEC_KEYS))
            codec, codec_seconds = self.train(
                f"the codec of {row}, seed {seed}", key, words + as_options(IDLE_STEPPER)
            )
            preset = ROWS[row][0].removeprefix("preset=")
            words += ["--init", str(codec), "--preset", preset, "--set", "codec.steps=0"]
        model, seconds = self.train(f"{row}, seed {seed}", settings, words)
        scores = model.with_suffix(f".{self.options.horizon}.json")
        if not scores.exists():
            horizon = ["--horizon", str(self.options.horizon)]
            write_atomically(scores, tkgcn(self.options, "evaluate", model, *self.common, *horizon, "--json"))
        return Run(codec_seconds + seconds, json.loads(scores.read_text()))

    def outcome(self, row: str) -> Outcome:
        try:
            runs = [self.run(row, seed) for seed in range(SEED_COUNTS.get(row, 1))]
        except CommandFailed as failure:
            print(f"{self.name}: {row}: {failure}", file=sys.stderr)
            return str(failure)
        for run in runs:
            errors = " / ".join(f"{error:.2e}" for error in run.thirds())
            print(f"{self.name}: {row}: {errors} in {run.seconds:.1f} s", file=sys.stderr)
        return runs


def print_header(headings: list[str]) -> None:
    print_row(headings)
    print("|---" * len(headings) + "|")


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |")


def print_means(results: dict[int, dict[str, Outcome]], intervals: list[str]) -> None:
    print("MSE by forecast step: the median of the seeds, with each protocol's least in bold.")
    print("A codec that rows share is trained once, and its time counts in full for each.\n")
    print_header(["Protocol", "Model", *intervals, "Seeds", "Training (s)"])
    for number, rows in results.items():
        medians = {
            row: [statistics.median(errors) for errors in zip(*(run.thirds() for run in runs), strict=True)]
            for row, runs in rows.items()
            if not isinstance(runs, str)
        }
        least = [min(column) for column in zip(*medians.values(), strict=True)]
        for row, runs in rows.items():
            if isinstance(runs, str):
                cells = [runs.replace("|", "/"), "", "", "", ""]
            else:
                pairs = zip(medians[row], least, strict=True)
                cells = [f"**{error:.1e}**" if error == best else f"{error:.1e}" for error, best in pairs]
                cells += [str(len(runs)), f"{statistics.median(run.seconds for run in runs):.1f}"]
            print_row([PROTOCOLS[number], f"`{row}`", *cells])


def quartiles(runs: list[Run], third: int) -> str:
    steps = slice(*runs[0].scores["thirds"][third]["steps"])
    errors = [error for run in runs for error in run.scores["by_step"]["forecast"]["mse"][steps]]
    return " / ".join(f"{value:.1e}" for value in statistics.quantiles(errors, n=4, method="inclusive"))


def print_quartiles(results: dict[int, dict[str, Outcome]], intervals: list[str]) -> None:
    print("\nThe MSE of single steps: lower quartile / median / upper quartile, with all seeds pooled.\n")
    print_header(["Protocol", "Model", *intervals])
    for number, rows in results.items():
        for row, runs in rows.items():
            if row in FIGURE_ROWS and not isinstance(runs, str):
                print_row([PROTOCOLS[number], f"`{row}`", *(quartiles(runs, third) for third in range(3))])


def print_conditions(options: argparse.Namespace) -> None:
    cpu = Path("/proc/cpuinfo")
    lines = cpu.read_text().splitlines() if cpu.exists() else []
    name = next(
        (line.split(":")[1].strip() for line in lines if line.startswith("model name")), platform.machine()
    )
    version = "; ".join(tkgcn(options, "--version").splitlines())
    print(f"\nTrained on frames 0-{options.frames - 1} of the mesh `{Path(options.mesh).name}`.")
    print(f"{name}, {options.threads} of {os.cpu_count()} threads; {version}.")
    if options.set:
        print(f"Every row has these settings: `{' '.join(options.set)}`.")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("mesh", help="the PhysioNet heart's .pts file, or 'builtin'; with --series, any mesh")
    add("--series", type=Path, help="a folder with protocol1.npy and so on; default: simulate them")
    add("--work", type=Path, default=Path("build/table"), help="keeps the results; default: %(default)s")
    add("--tkgcn", default="build/cli/tkgcn", help="default: %(default)s")
    add("--rows", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW", help=f"of {', '.join(ROWS)}")
    add("--protocols", nargs="+", type=int, choices=PROTOCOLS, default=list(PROTOCOLS))
    add("--threads", type=int, default=2, help="default: %(default)s")
    add("--frames", type=int, default=1200, help="to train on; default: %(default)s")
    add("--horizon", type=int, default=300, help="default: %(default)s")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting of every row")
    add("--report", action="store_true", help="train nothing, and print what there is")
    options = parser.parse_args()
    if options.threads < 1 or options.frames < 1 or options.horizon < 6:
        parser.error("--threads and --frames must be at least 1, and --horizon at least 6")
    return options


def main() -> None:
    options = parse_options()
    try:
        tkgcn(options, "config", "model", *as_options(options.set))
        options.work.mkdir(parents=True, exist_ok=True)
        protocols = {number: Protocol(options, number) for number in options.protocols}
        results = {
            number: {row: each.outcome(row) for row in options.rows} for number, each in protocols.items()
        }
    except (OSError, CommandFailed) as error:
        sys.exit(f"table.py: {error}")
    except KeyboardInterrupt:
        sys.exit("table.py: stopped; the same command goes on from here")
    intervals = [
        f"{part * options.horizon // 3}-{(part + 1) * options.horizon // 3 - 1}" for part in range(3)
    ]
    print_means(results, intervals)
    print_quartiles(results, intervals)
    print_conditions(options)


if __name__ == "__main__":
    main()
