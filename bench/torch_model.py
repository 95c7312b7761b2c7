"""TK-GCN in PyTorch, with the library's weight names, shapes and configuration keys.

It is both the reference of the parity tests and the peer of the benchmark, so it is written for speed: fields
are [node, channel, batch], and a spline convolution is one gather and one batched product.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.interpolate import BSpline
from scipy.spatial import KDTree
from torch import Tensor
from torch.nn import functional

Array = NDArray[Any]
Settings = dict[str, Any]
Layer = Callable[[Tensor], Tensor]

PAPER: Settings = {
    "preset": "paper",
    "codec.latent": 64,
    "codec.channels": [8, 16],
    "codec.bottleneck": [16, 4],
    "codec.kernel_size": 3,
    "codec.degree": 1,
    "codec.neighbours": 6,
    "codec.steps": 2250,
    "codec.batch": 32,
    "codec.rate": 5e-3,
    "koopman.horizon": 4,
    "koopman.dynamics_weight": 1,
    "koopman.decay_weight": 1e-6,
    "stepper.window": 128,
    "stepper.steps": 2000,
    "stepper.batch": 16,
    "stepper.rate": 2e-3,
    "transformer.width": 128,
    "transformer.heads": 4,
    "transformer.layers": 2,
    "transformer.hidden": 512,
    "transformer.norm": "post",
    "optimizer.warmup": 0.05,
    "optimizer.epsilon": 1e-8,
    "codec.weight_decay": 0,
    "stepper.weight_decay": 0,
    "optimizer.clip": 1,
}


@dataclass
class Graph:
    points: Array
    edges: Array  # [edge, (centre, neighbour)]: both directions, sorted

    @staticmethod
    def from_pairs(points: Array, pairs: Array) -> "Graph":
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        return Graph(points, np.unique(np.concatenate([pairs, np.flip(pairs, 1)]), axis=0))

    @staticmethod
    def from_triangles(points: Array, triangles: Array) -> "Graph":
        return Graph.from_pairs(points, triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))

    def pseudo_coordinates(self) -> Array:
        spans: Array = np.diff(self.points[self.edges], axis=1)[:, 0]
        return spans / (2 * float(np.abs(spans).max())) + 0.5

    def match(self) -> Array:
        """Each node's cluster, when nodes are paired along the shortest edges first."""
        lengths = np.linalg.norm(np.diff(self.points[self.edges], axis=1)[:, 0], axis=1)
        partners: dict[int, int] = {}
        for one, other in self.edges[lengths.argsort(kind="stable")].tolist():
            if one not in partners and other not in partners:
                partners[one], partners[other] = other, one
        leaders = [min(node, partners.get(node, node)) for node in range(len(self.points))]
        return np.unique(leaders, return_inverse=True)[1]

    def coarsen(self, clusters: Array, neighbours: int) -> "Graph":
        centroids = np.zeros((clusters.max() + 1, 3))
        np.add.at(centroids, clusters, self.points / np.bincount(clusters)[clusters, None])
        if neighbours == 0:
            return Graph.from_pairs(centroids, clusters[self.edges])
        nearest = KDTree(centroids).query(centroids, neighbours + 1)[1]
        centres = np.indices(nearest.shape)[0]
        return Graph.from_pairs(centroids, np.stack([centres, nearest], 2).reshape(-1, 2))


class Stencil:
    """What each node reads, padded to one length. Slot 0 is the node itself, under the root weight."""

    def __init__(self, graph: Graph, degree: int, size: int) -> None:
        knots = np.arange(-degree, size + 1, dtype=float)
        along = BSpline(knots, np.eye(size), degree)(graph.pseudo_coordinates() * (size - degree))
        x, y, z = along.transpose(1, 0, 2)
        products = z[:, :, None, None] * y[:, None, :, None] * x[:, None, None, :]

        count, centres = len(graph.points), graph.edges[:, 0]
        valences = np.bincount(centres, minlength=count)
        slots = 1 + np.arange(len(centres)) - np.searchsorted(centres, centres)
        sources = np.indices((count, valences.max() + 1))[0]
        sources[centres, slots] = graph.edges[:, 1]
        basis = np.zeros((*sources.shape, size**3 + 1))
        basis[centres, slots, :-1] = products.reshape(len(centres), -1) / valences[centres, None]
        basis[:, 0, -1] = 1
        self.count = count
        self.sources = torch.from_numpy(sources).flatten()
        self.basis = torch.tensor(basis, dtype=torch.get_default_dtype()).flatten(0, 1)

    def layer(self, weight: Tensor, bias: Tensor, clusters: Tensor | None = None) -> Layer:
        """SplineConv (Eq. 4). With `clusters`, it reads the coarser level and so unpools too."""
        blended = self.basis @ weight.view(self.basis.shape[1], -1)
        matrices = blended.view(self.count, -1, weight.shape[1]).mT
        sources = self.sources if clusters is None else clusters[self.sources]
        return lambda x: torch.baddbmm(
            bias.T, matrices, x.index_select(0, sources).view(self.count, -1, x.shape[2])
        )


class Part:
    """Weights by name: dense ones are [input, output], and a bias or a gain is one row."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.weights: dict[str, Tensor] = {}

    def add(self, name: str, values: Tensor) -> None:
        self.weights[name] = values.requires_grad_()

    def add_dense(self, layer: str, inputs: int, outputs: int) -> None:
        for part, rows in (("weight", inputs), ("bias", 1)):
            self.add(f"{layer}.{part}", (2 * torch.rand(rows, outputs) - 1) / inputs**0.5)

    def pair(self, layer: str) -> tuple[Tensor, Tensor]:
        return self.weights[f"{layer}.weight"], self.weights[f"{layer}.bias"]

    def dense(self, layer: str, x: Tensor) -> Tensor:
        weight, bias = self.pair(layer)
        return torch.addmm(bias, x, weight)

    def loss(self, series: Tensor, starts: Tensor) -> Tensor:
        raise NotImplementedError


class Codec(Part):
    """The graph autoencoder and K (Eqs. 2-14). A frame is [node x channel]."""

    def __init__(self, settings: Settings, graph: Graph, channels: int, given: Sequence[Array] = ()) -> None:
        """`given` holds the clusters of the first levels; the rest are matched."""
        super().__init__(settings)
        self.channels = channels
        self.stencils: list[Stencil] = []
        self.clusters: list[Tensor] = []
        for level in range(len(settings["codec.channels"])):
            clusters = given[level] if level < len(given) else graph.match()
            self.stencils.append(Stencil(graph, settings["codec.degree"], settings["codec.kernel_size"]))
            self.clusters.append(torch.from_numpy(clusters))
            graph = graph.coarsen(clusters, settings["codec.neighbours"])
        self.sizes = [c.bincount().view(-1, 1, 1).to(torch.get_default_dtype()) for c in self.clusters]
        self.add_weights()

    def add_weights(self) -> None:
        blocks, latent = self.settings["codec.channels"], self.settings["codec.latent"]
        for level, width in enumerate(blocks):
            self.add_block(f"encoder.{level}", blocks[level - 1] if level else self.channels, width)
            self.add_block(f"decoder.{level}", width, blocks[max(level - 1, 0)])
        width = blocks[-1]
        for index, narrower in enumerate(self.settings["codec.bottleneck"]):
            self.add_dense(f"encoder.{index}.squeeze", width, narrower)
            self.add_dense(f"decoder.{index}.expand", narrower, width)
            width = narrower
        self.add_dense("encoder.latent", len(self.sizes[-1]) * width, latent)
        self.add_dense("decoder.latent", latent, len(self.sizes[-1]) * width)
        self.add_dense("decoder.head", blocks[0], self.channels)
        self.add("koopman.matrix", torch.eye(latent))

    def add_block(self, block: str, inputs: int, outputs: int) -> None:
        rows = self.stencils[0].basis.shape[1] * inputs
        self.add(f"{block}.spline.weight", torch.randn(rows, outputs) / (2 * inputs) ** 0.5)
        self.add(f"{block}.spline.bias", torch.zeros(1, outputs))
        if inputs != outputs:
            self.add_dense(f"{block}.skip", inputs, outputs)

    def pointwise(self, layer: str, x: Tensor) -> Tensor:
        weight, bias = self.pair(layer)
        return torch.baddbmm(bias.T, weight.T.expand(x.shape[0], -1, -1), x)

    def skip(self, block: str, x: Tensor) -> Tensor:
        return self.pointwise(f"{block}.skip", x) if f"{block}.skip.bias" in self.weights else x

    def encode(self, frames: Tensor) -> Tensor:
        x = frames.T.contiguous().view(-1, self.channels, len(frames))
        for level, (stencil, sizes) in enumerate(zip(self.stencils, self.sizes, strict=True)):
            spline = stencil.layer(*self.pair(f"encoder.{level}.spline"))
            x = self.skip(f"encoder.{level}", x) + functional.elu(spline(x))
            x = torch.zeros(len(sizes), *x.shape[1:]).index_add_(0, self.clusters[level], x) / sizes
        for index in range(len(self.settings["codec.bottleneck"])):
            x = functional.elu(self.pointwise(f"encoder.{index}.squeeze", x))
        return self.dense("encoder.latent", x.view(-1, len(frames)).T)

    def decode(self, groups: Iterable[Tensor]) -> list[Tensor]:
        """Decodes a group of latent vectors at a time, which keeps the fields in cache."""
        splines = [
            stencil.layer(*self.pair(f"decoder.{level}.spline"), self.clusters[level])
            for level, stencil in enumerate(self.stencils)
        ]
        decoded = []
        for z in groups:
            x = self.dense("decoder.latent", z).T.contiguous().view(len(self.sizes[-1]), -1, len(z))
            for index in reversed(range(len(self.settings["codec.bottleneck"]))):
                x = functional.elu(self.pointwise(f"decoder.{index}.expand", x))
            for level in reversed(range(len(splines))):
                unpooled = self.skip(f"decoder.{level}", x).index_select(0, self.clusters[level])
                x = unpooled + functional.elu(splines[level](x))
            decoded.append(self.pointwise("decoder.head", x).view(-1, len(z)).T)
        return decoded

    def loss(self, series: Tensor, starts: Tensor) -> Tensor:
        horizon, matrix = self.settings["koopman.horizon"], self.weights["koopman.matrix"]
        powers = [self.encode(series[starts])]
        for _ in range(horizon):
            powers.append(functional.linear(powers[-1], matrix))
        total: Tensor = self.settings["koopman.decay_weight"] * (matrix * matrix).sum()
        for ahead, frames in enumerate(self.decode(powers)):
            share = self.settings["koopman.dynamics_weight"] / horizon if ahead else 1
            total = total + share * functional.mse_loss(frames, series[starts + ahead])
        return total


class Stepper(Part):
    """The Transformer (Eqs. 15-23)."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        latent, width, hidden = (
            settings[k] for k in ("codec.latent", "transformer.width", "transformer.hidden")
        )
        self.window: int = settings["stepper.window"]
        self.pre_norm = settings["transformer.norm"] == "pre"
        features = torch.arange(latent)
        phases = torch.outer(torch.arange(float(self.window)), 10000 ** (-(features // 2 * 2) / latent))
        self.positions = torch.where(features % 2 == 0, phases.sin(), phases.cos())

        self.add_dense("transformer.embed", latent, width)
        norms = ["transformer.norm"] if self.pre_norm else []
        for index in range(settings["transformer.layers"]):
            layer = f"transformer.{index}"
            for name, outputs in (
                ("key_value", 2 * width),
                ("query", width),
                ("merge", width),
                ("widen", hidden),
            ):
                self.add_dense(f"{layer}.{name}", width, outputs)
            self.add_dense(f"{layer}.narrow", hidden, width)
            norms += [f"{layer}.norm1", f"{layer}.norm2"]
        for norm in norms:
            self.add(f"{norm}.gain", torch.ones(1, width))
            self.add(f"{norm}.bias", torch.zeros(1, width))
        self.add_dense("transformer.head", width, latent)

    def normalize(self, layer: str, x: Tensor) -> Tensor:
        gain, bias = self.weights[f"{layer}.gain"], self.weights[f"{layer}.bias"]
        return functional.layer_norm(x, x.shape[1:], gain.view(-1), bias.view(-1))

    def attend(self, layer: str, x: Tensor, rows: slice) -> Tensor:
        windows, heads = len(x) // self.window, self.settings["transformer.heads"]
        keys_values = self.dense(f"{layer}.key_value", x).view(windows, self.window, 2, heads, -1)
        keys, values = (half.transpose(1, 2) for half in keys_values.unbind(2))
        queries = (
            self.dense(f"{layer}.query", x[rows]).view(windows, -1, heads, keys.shape[3]).transpose(1, 2)
        )
        mixed = functional.scaled_dot_product_attention(
            queries, keys, values, is_causal=queries.shape[2] == self.window
        )
        return self.dense(f"{layer}.merge", mixed.transpose(1, 2).reshape(-1, x.shape[1]))

    def feed_forward(self, layer: str, x: Tensor) -> Tensor:
        return self.dense(f"{layer}.narrow", self.dense(f"{layer}.widen", x).relu_())

    def predict(self, z: Tensor, wanted: slice = slice(None)) -> Tensor:
        """The successors of the `wanted` rows of [window x position]: all, or the last of one window."""
        y = self.dense("transformer.embed", (z + self.positions).view(-1, z.shape[-1]))
        count = self.settings["transformer.layers"]
        for index in range(count):
            layer, rows = f"transformer.{index}", wanted if index + 1 == count else slice(None)
            if self.pre_norm:
                y = y[rows] + self.attend(layer, self.normalize(f"{layer}.norm1", y), rows)
                y = y + self.feed_forward(layer, self.normalize(f"{layer}.norm2", y))
            else:
                y = self.normalize(f"{layer}.norm1", y[rows] + self.attend(layer, y, rows))
                y = self.normalize(f"{layer}.norm2", y + self.feed_forward(layer, y))
        return self.dense("transformer.head", self.normalize("transformer.norm", y) if self.pre_norm else y)

    def loss(self, series: Tensor, starts: Tensor) -> Tensor:
        rows = starts[:, None] + torch.arange(self.window)
        return functional.mse_loss(self.predict(series[rows]), series[rows.flatten() + 1])

    def roll_out(self, prompt: Tensor, horizon: int) -> Tensor:
        z = torch.cat([prompt[-self.window :], prompt.new_empty(horizon, prompt.shape[1])])
        for step in range(horizon):
            z[step + self.window] = self.predict(z[step : step + self.window], slice(-1, None))
        return z[self.window :]


class Optimizer:
    """AdamW under a one-cycle schedule, with clipping. `stage` is "codec" or "stepper"."""

    def __init__(self, part: Part, stage: str) -> None:
        self.part, settings = part, part.settings
        self.adamw = torch.optim.AdamW(
            part.weights.values(),
            eps=settings["optimizer.epsilon"],
            weight_decay=settings[f"{stage}.weight_decay"],
            fused=True,
        )
        self.schedule = torch.optim.lr_scheduler.OneCycleLR(
            self.adamw,
            max_lr=settings[f"{stage}.rate"],
            total_steps=settings[f"{stage}.steps"],
            pct_start=settings["optimizer.warmup"],
            final_div_factor=100,
            cycle_momentum=False,
        )

    def backward(self, series: Tensor, starts: Tensor) -> float:
        self.adamw.zero_grad()
        loss = self.part.loss(series, starts)
        torch.autograd.backward(loss)
        return float(loss.detach())

    def step(self) -> float:
        """Returns the gradient's norm before clipping."""
        clip = self.part.settings["optimizer.clip"]
        norm = torch.nn.utils.clip_grad_norm_(self.part.weights.values(), clip, foreach=True)
        self.adamw.step()
        self.schedule.step()
        return float(norm)
