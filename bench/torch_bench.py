"""Times the preset `paper` in PyTorch, and prints the three lines of tkgcn-bench."""

import argparse
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch_model import PAPER, Codec, Graph, Optimizer, Part, Stepper

WARM_UP, REPEATS, HORIZON = 2, 9, 300
DECODED_TOGETHER = 60


def report(name: str, action: Callable[[], object]) -> None:
    seconds = timeit.repeat(action, repeat=WARM_UP + REPEATS, number=1)[WARM_UP:]
    print(f"{name}_ms {1e3 * statistics.median(seconds):.2f}")


def training_step(part: Part, stage: str, series: Tensor, ahead: int) -> Callable[[], None]:
    optimizer = Optimizer(part, stage)

    def step() -> None:
        optimizer.backward(series, torch.randint(len(series) - ahead, [PAPER[f"{stage}.batch"]]))
        optimizer.step()

    return step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mesh", type=Path, help="a .pts file with its .fac beside it")
    parser.add_argument("series", type=Path, help="a .npy file: [frame, node] or [frame, node, channel]")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)

    points = np.loadtxt(arguments.mesh)
    graph = Graph.from_triangles(points, np.loadtxt(arguments.mesh.with_suffix(".fac"), dtype=int) - 1)
    frames = torch.from_numpy(np.load(arguments.series)).float().flatten(1)
    codec, stepper = Codec(PAPER, graph, frames.shape[1] // len(points)), Stepper(PAPER)

    report("stage1_step", training_step(codec, "codec", frames, PAPER["koopman.horizon"]))
    with torch.no_grad():
        latents = codec.encode(frames)
        latents -= latents.mean(0)
        latents /= latents.std()
    report("stage2_step", training_step(stepper, "stepper", latents, stepper.window))

    def forecast() -> Tensor:
        future = stepper.roll_out(codec.encode(frames[-stepper.window :]), HORIZON)
        return torch.cat(codec.decode(torch.split(future, DECODED_TOGETHER)))

    with torch.inference_mode():
        report(f"forecast{HORIZON}", forecast)


if __name__ == "__main__":
    main()
