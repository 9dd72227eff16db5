"""Train docflow's convolutional recogniser on generated lines.

    python -m training.convnet SHARE --checkpoint FILE [--minutes N]

It needs PyTorch. SHARE is the usr/share folder of the Debian packages in training/packages.txt,
installed or unpacked. The result replaces ocr/scan/recognisers/convnet.onnx.
"""

import argparse
import random
import time
from collections import deque
from collections.abc import Iterator
from functools import reduce
from pathlib import Path

import cv2
import numpy as np
import torch
from onnx import TensorProto, helper
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from ocr.scan.recognisers.conversion import Graph
from ocr.scan.recognisers.convnet import CHARACTERS, HEIGHT, STEP, WEIGHTS_FILE
from training.lines import Lines

CHANNELS, DILATIONS = 192, (1, 2, 4, 1, 6)
WIDTHS, BATCH_PIXELS = (96, 192, 192, 256, 320), 9600  # of a batch's lines; their sum
POOL = 4000  # lines of each width. One is used twice on average, as it is slow to make
MUON_RATE, ADAM_RATE, WARM_UP = 0.005, 0.0012, 0.005  # the warm-up is a share of the training time


Size = int | tuple[int, int]


def layer(
    inputs: int, outputs: int, kernel: Size, stride: Size = 1, padding: Size = 0, dilation: Size = 1
) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Network(nn.Module):
    """Convolutions over the picture, then dilated residual ones along the line."""

    def __init__(self) -> None:
        super().__init__()
        self.picture = nn.Sequential(
            layer(1, 32, 4, 2, 1),
            layer(32, 64, 3, 2, 1),
            layer(64, 96, 3, (2, 1), 1),
            layer(96, CHANNELS, (HEIGHT // 8, 1)),
        )
        self.context = nn.ModuleList(
            layer(CHANNELS, CHANNELS, (1, 3), 1, (0, each), (1, each)) for each in DILATIONS
        )
        self.classes = nn.Conv2d(CHANNELS, len(CHARACTERS) + 1, 1)

    def forward(self, lines: torch.Tensor) -> torch.Tensor:
        """From grey pixels (lines, 1, height, width) to logits (lines, steps, classes)."""
        x = self.picture(1 - lines.float() / 255)
        for block in self.context:
            x = x + block(x)
        return self.classes(x)[:, :, 0].transpose(1, 2)


class Muon(torch.optim.Optimizer):
    """Momentum whose matrices are orthogonalised (Jordan et al., 2024). It needs few steps."""

    def __init__(self, parameters: list[torch.Tensor], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weights in group["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
            momentum.lerp_(weights.grad, 0.07)
            x = weights.grad.lerp(momentum, 0.93).flatten(1)
            x = (x / (x.norm() + 1e-7)).bfloat16()
            for _ in range(5):  # the Newton-Schulz iteration
                gram = x @ x.T
                x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x
            weights.mul_(1 - 0.015 * group["lr"]).sub_(x.view_as(weights), alpha=group["lr"])


def batches(lines: Lines) -> Iterator[tuple[torch.Tensor, torch.Tensor, list[int]]]:
    """Pictures, the codes of their texts end to end, and each text's length."""
    rng, codes = random.Random(0), {text: code for code, text in enumerate(CHARACTERS, 1)}
    pools = {width: deque(maxlen=POOL) for width in WIDTHS}
    while True:
        width = rng.choice(WIDTHS)
        count = BATCH_PIXELS // width // 2
        new = [lines.sample(width) for _ in range(count)]
        pools[width].extend(new)
        old = rng.choices(pools[width], k=count)
        # Another gamma makes the strokes of a line that is used again bolder or lighter.
        ramps = (255 * np.linspace(0, 1, 256) ** (2 ** rng.uniform(-0.7, 0.7)) for _ in old)
        again = [cv2.LUT(p, r.astype(np.uint8)) for (p, _), r in zip(old, ramps, strict=True)]
        pictures = np.stack([picture for picture, _ in new] + again)[:, None]
        texts = [text for _, text in new + old]
        targets = torch.tensor([codes[character] for text in texts for character in text])
        yield torch.from_numpy(pictures), targets, [len(text) for text in texts]


def train(network: Network, lines: Lines, seconds: float, checkpoint: Path) -> None:
    inner = [each[0].weight for each in [*network.picture[1:], *network.context]]
    others = [each for each in network.parameters() if all(each is not w for w in inner)]
    optimisers = Muon(inner, MUON_RATE), torch.optim.AdamW(others, ADAM_RATE, weight_decay=0)
    start, losses = time.monotonic(), deque(maxlen=500)
    for count, (pictures, targets, lengths) in enumerate(batches(lines), 1):
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(pictures)
        output = logits.float().log_softmax(2).transpose(0, 1)
        steps = [pictures.shape[3] // STEP] * len(lengths)
        loss = nn.functional.ctc_loss(output, targets, steps, lengths, 0, "sum", True) / len(
            targets
        )
        loss.backward()
        losses.append(loss.item())
        if count % 2:  # a step takes two batches, which mixes the widths
            continue
        if (done := (time.monotonic() - start) / seconds) >= 1:
            return
        for optimiser, rate in zip(optimisers, (MUON_RATE, ADAM_RATE), strict=True):
            optimiser.param_groups[0]["lr"] = rate * min(done / WARM_UP, 1 - done)
            optimiser.step()
            optimiser.zero_grad()
        if count % losses.maxlen == 0:
            print(f"{done:.0%} {count} batches, loss {np.mean(losses):.4f}", flush=True)
            torch.save(network.state_dict(), checkpoint)


def exported(network: Network) -> bytes:
    """The network in ONNX, with batch normalisation folded in and 16-bit weights."""
    graph = Graph()

    def convolved(x: str, convolution: nn.Conv2d) -> str:
        halves = (each.detach().half().contiguous().numpy() for each in convolution.parameters())
        constants = [graph.add("Cast", each, to=TensorProto.FLOAT) for each in halves]
        settings = {"strides": convolution.stride, "dilations": convolution.dilation}
        return graph.add("Conv", x, *constants, pads=convolution.padding * 2, **settings)

    def applied(x: str, block: nn.Sequential) -> str:
        return graph.add("Relu", convolved(x, fuse_conv_bn_eval(*block.eval()[:2])))

    x = graph.add("Div", graph.add("Cast", "line", to=TensorProto.FLOAT), np.array(255, "f4"))
    x = reduce(applied, network.picture, graph.add("Sub", np.array(1, "f4"), x))
    for block in network.context:
        x = graph.add("Add", x, applied(x, block))
    x = graph.add("Squeeze", convolved(x, network.classes), np.array([2]))
    x = graph.add("Softmax", graph.add("Transpose", x, perm=[0, 2, 1]))
    line = helper.make_tensor_value_info("line", TensorProto.UINT8, [1, 1, HEIGHT, "width"])
    return graph.serialised([line], x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("share", type=Path)
    parser.add_argument("--minutes", type=float, default=90)
    parser.add_argument("--checkpoint", type=Path, required=True, help="saved to, and resumed from")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    network = Network().to(memory_format=torch.channels_last)
    if arguments.checkpoint.exists():
        network.load_state_dict(torch.load(arguments.checkpoint))
    train(network, Lines(arguments.share, 2), 60 * arguments.minutes, arguments.checkpoint)
    torch.save(network.state_dict(), arguments.checkpoint)
    WEIGHTS_FILE.write_bytes(exported(network))


if __name__ == "__main__":
    main()
