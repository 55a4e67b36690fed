"""Trains ResNet-50 at 336x336 in bf16 on one batch that is already on the GPU. Prints images a second."""

import time

import timm
import torch

from benchmarks.peers import losses

BATCH_SIZE, WARM_UP_STEPS, TIMED_STEPS = 256, 3, 15


def measure_images_per_s() -> float:
    torch.backends.cudnn.benchmark = True
    model = timm.create_model("resnet50", num_classes=512).to("cuda", memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    images = torch.randn(BATCH_SIZE, 3, 336, 336, device="cuda").contiguous(memory_format=torch.channels_last)
    texts = torch.randn(BATCH_SIZE, 512, device="cuda")

    def time_steps(step_count: int) -> float:
        start = time.perf_counter()
        for _ in range(step_count):
            with torch.autocast("cuda", torch.bfloat16):
                embedding = model(images)
            losses.contrastive(embedding.float(), texts).backward()
            optimiser.step()
            optimiser.zero_grad()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    time_steps(WARM_UP_STEPS)
    return TIMED_STEPS * BATCH_SIZE / time_steps(TIMED_STEPS)


if __name__ == "__main__":
    print(measure_images_per_s())
