"""Time the forward pass of YOLOv5s in PyTorch on one 512 x 512 picture.

Usage: detect.py THREADS. The weights are random, which costs the same, and batch normalisation is
folded into the convolutions, as it is for inference.
"""

# PyTorch is too large to install for its types alone.
# mypy: disable-error-code="import-not-found, misc"

import json
import statistics
import sys
import time

import torch
from torch import Tensor, nn


def unit(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2)
    return nn.Sequential(convolution, nn.SiLU(inplace=True))


class Csp(nn.Module):
    def __init__(self, inputs: int, outputs: int, depth: int = 1, residual: bool = False) -> None:
        super().__init__()
        half = outputs // 2
        self.through, self.round = unit(inputs, half), unit(inputs, half)
        self.bottlenecks = nn.ModuleList(
            nn.Sequential(unit(half, half), unit(half, half, 3)) for _ in range(depth)
        )
        self.merge = unit(outputs, outputs)
        self.residual = residual

    def forward(self, x: Tensor) -> Tensor:
        through = self.through(x)
        for bottleneck in self.bottlenecks:
            through = through + bottleneck(through) if self.residual else bottleneck(through)
        merged: Tensor = self.merge(torch.cat([through, self.round(x)], 1))
        return merged


class Yolo(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = unit(3, 32, 6, 2)
        self.stages = nn.ModuleList(
            nn.Sequential(unit(width // 2, width, 3, 2), Csp(width, width, depth, residual=True))
            for width, depth in [(64, 1), (128, 2), (256, 3), (512, 1)]
        )
        self.narrow, self.pool, self.widen = unit(512, 256), nn.MaxPool2d(5, 1, 2), unit(1024, 512)
        self.enlarge = nn.Upsample(scale_factor=2)
        self.laterals = nn.ModuleList([unit(512, 256), unit(256, 128)])
        self.descents = nn.ModuleList([unit(128, 128, 3, 2), unit(256, 256, 3, 2)])
        self.neck = nn.ModuleList([Csp(512, 256), Csp(256, 128), Csp(256, 256), Csp(512, 512)])
        self.heads = nn.ModuleList(nn.Conv2d(width, 18, 1) for width in (128, 256, 512))

    def forward(self, picture: Tensor) -> list[Tensor]:
        features = [self.stem(picture)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        pooled = [self.narrow(features[4])]
        for _ in range(3):
            pooled.append(self.pool(pooled[-1]))
        coarse = self.laterals[0](self.widen(torch.cat(pooled, 1)))
        middle = self.laterals[1](self.neck[0](torch.cat([self.enlarge(coarse), features[3]], 1)))
        fine = self.neck[1](torch.cat([self.enlarge(middle), features[2]], 1))
        middle = self.neck[2](torch.cat([self.descents[0](fine), middle], 1))
        coarse = self.neck[3](torch.cat([self.descents[1](middle), coarse], 1))
        return [head(x) for head, x in zip(self.heads, (fine, middle, coarse), strict=True)]


def seconds(layout: torch.memory_format) -> float:
    network = Yolo().eval()
    for weights in network.parameters():
        if weights.dim() == 4:
            weights.data = weights.data.contiguous(memory_format=layout)
    picture = torch.rand(1, 3, 512, 512).contiguous(memory_format=layout)
    times = []
    with torch.inference_mode():
        for _ in range(18):
            start = time.perf_counter()
            network(picture)
            times.append(time.perf_counter() - start)
    return statistics.median(times[3:])


if __name__ == "__main__":
    torch.set_num_threads(int(sys.argv[1]))
    best = min(seconds(layout) for layout in (torch.contiguous_format, torch.channels_last))
    print(json.dumps({"seconds": best, "version": torch.__version__}))
