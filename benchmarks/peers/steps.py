"""Single steps of the `paper` recipe in PyTorch, as benchmarks/trainer_benchmarks.cpp takes them. Prints ms."""

import json
import statistics
import sys
import time
from collections.abc import Callable

import timm
import torch
from torch import Tensor, nn

from benchmarks.peers import losses
from benchmarks.peers.networks import MsTcn


def median_ms(model: nn.Module, loss: Callable[[], Tensor], fused: bool, steps: int) -> float:
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4, fused=fused)
    times_ms = []
    for _ in range(1 + steps):
        start = time.perf_counter()
        loss().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5, foreach=fused)
        optimiser.step()
        optimiser.zero_grad()
        times_ms.append(1000 * (time.perf_counter() - start))
    return statistics.median(times_ms[1:])


def stage_a(tuned: bool) -> float:
    layout = torch.channels_last if tuned else torch.contiguous_format
    model = timm.create_model("resnet50", num_classes=512).to(memory_format=layout)
    images, texts = torch.rand(8, 3, 336, 336).contiguous(memory_format=layout), torch.randn(8, 512)

    def loss() -> Tensor:
        with torch.autocast("cpu", enabled=tuned and torch.cpu._is_avx512_bf16_supported()):
            embedding = model((images - 0.45) / 0.225)
        return losses.contrastive(embedding.float(), texts)

    return median_ms(model, loss, tuned, 3)


def stage_c(frames: int) -> float:
    model = MsTcn(2 * 515, channels=64, layers=11, refinements=3)
    features, phases, truth = torch.randn(1, 2 * 515, frames), torch.randint(5, (1, frames)), torch.rand(1, frames)

    def loss() -> Tensor:
        logits, estimates = model(features)
        return losses.segmentation(logits, phases) + losses.regression(estimates.transpose(1, 2), truth, truth, (1, 1))

    return median_ms(model, loss, True, 7)


if __name__ == "__main__":
    what, how = sys.argv[1:]
    print(json.dumps(stage_a(how == "tuned") if what == "stage_a" else stage_c(int(how))))
