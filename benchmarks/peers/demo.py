"""The `demo` recipe in PyTorch, from a stored dataset: DATA usual|tuned STEPS_A STEPS_B STEPS_C.

`usual` decodes frames in a DataLoader's worker and runs the frozen encoders whenever it needs them. `tuned` keeps
decoded frames and frozen features in memory, and uses channels-last, fused AdamW and, where the processor has it, bf16.
"""

import json
import random
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.peers import losses, networks
from benchmarks.peers.stored import Operation

BATCH, SEQUENCES, STRETCH = 48, 8, 64


class Batches(torch.utils.data.Dataset):
    def __init__(self, draw: Callable[[], Any], steps: int) -> None:
        self.draw, self.steps = draw, steps

    def __len__(self) -> int:
        return self.steps

    def __getitem__(self, _step: int) -> Any:
        return self.draw()


def jostle(image: np.ndarray, labels: Tensor) -> np.ndarray:
    mirror, right, down = random.choice((1, -1)), random.randint(-10, 10), random.randint(-10, 10)
    right += 0 if mirror == 1 else len(image) - 1
    labels[2:4] = torch.tensor([mirror * float(labels[2]) + right, float(labels[3]) + down])
    move = np.array([[mirror, 0, right], [0, 1, down]], np.float32)
    return cv2.warpAffine(image, move, image.shape[:2], flags=cv2.INTER_NEAREST)


class Demo:
    def __init__(self, data: Path, tuned: bool) -> None:
        phases = json.loads((data / "manifest.json").read_text())["phases"]
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            self.operations = list(pool.map(lambda f: Operation(f, phases, tuned), sorted(data.glob("sequences/*"))))
        self.tuned = tuned
        self.layout = torch.channels_last if tuned else torch.contiguous_format
        self.image = networks.GlimpseEncoder().to(memory_format=self.layout)
        self.oct = networks.ColumnEncoder().to(memory_format=self.layout)
        self.text = networks.BagOfWords()
        self.features: dict[str, list[Tensor]] = {}

    def run(self, modules: list[nn.Module], steps: int, rate: float, draw: Any, loss: Any) -> float:
        learners = nn.ModuleList(modules).train()
        optimiser = torch.optim.AdamW(learners.parameters(), rate, (0.9, 0.99), weight_decay=0.05, fused=self.tuned)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.05, cycle_momentum=False)
        values = []
        for batch in torch.utils.data.DataLoader(Batches(draw, steps), None, num_workers=0 if self.tuned else 1):
            with torch.autocast("cpu", enabled=self.tuned and torch.cpu._is_avx512_bf16_supported()):
                value = loss(*batch)
            value.backward()
            nn.utils.clip_grad_norm_(learners.parameters(), 5, foreach=self.tuned)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            values.append(value.item())
        learners.eval()
        return float(np.mean(values[-10:]))

    def floats(self, pixels: Any, vary: bool = False) -> Tensor:
        frames = torch.as_tensor(pixels)
        count, rows, columns, channels = frames.shape
        gains = torch.ones(count, 1, channels)
        if vary:
            gains = torch.empty(count, 1, 1).uniform_(0.8, 1.2) * gains.uniform_(0.87, 1.15)
        scaled = frames.view(count, rows, -1).float().mul_((gains / 255).repeat(1, 1, columns))
        return scaled.view_as(frames).permute(0, 3, 1, 2).contiguous(memory_format=self.layout)

    def draw_passages(self) -> tuple[Any, ...]:
        level = random.choices(range(3), (1, 1 / 3, 1 / 5))[0]
        each = (2, 2, 6)[level]
        images: list[np.ndarray] = []
        labels, parents, children, owners = [], [], [], []
        for owner in range(BATCH // each):
            operation = random.choice(self.operations)
            start_s, end_s, words = random.choice(operation.levels[level])
            times_s = [start_s + (end_s - start_s) * (i + random.random()) / each for i in range(each)]
            frames = [min(round(time_s * operation.fps), operation.frames - 1) for time_s in times_s]
            labels.append(operation.labels[frames])
            images += map(jostle, operation.images(frames), labels[-1])
            within = [ids for a, b, ids in operation.levels[level // 2] if a < end_s and b > start_s] or [words]
            parents.append(words)
            children += within
            owners += [owner] * len(within)
        return np.stack(images), torch.cat(labels), parents, children, torch.tensor(owners), level

    def stage_a(
        self, images: Tensor, labels: Tensor, parents: Any, children: Any, owners: Tensor, level: int
    ) -> Tensor:
        tips = labels[:, 2:4]
        embedding, estimates, heat = self.image(self.floats(images, True), tips + 1.5 * torch.randn_like(tips))
        x, y = losses.cell_weights(tips, heat.shape[1], networks.CELL_PX).unbind(1)
        passages = embedding.unflatten(0, (len(parents), -1)).mean(1)
        return (
            losses.regression(estimates, labels[:, 0], labels[:, 1], (14, 3))
            + 0.5 * losses.location(heat.flatten(1), (y[:, :, None] * x[:, None]).flatten(1))
            + losses.against_text(passages, self.text(parents), self.text(children), owners, level == 0)
        )

    def draw_scans(self) -> tuple[Any, ...]:
        picks = [(o, random.randrange(o.frames)) for o in random.choices(self.operations, k=BATCH)]
        seen = [self.features[o.id][0][[f]] if self.tuned else torch.from_numpy(o.images([f])) for o, f in picks]
        facts = torch.tensor([(o.depth_mm, o.instruments[f]) for o, f in picks])
        labels = torch.stack([o.labels[f] for o, f in picks])
        return torch.cat(seen), np.concatenate([o.scans([f]) for o, f in picks]), labels, *facts.unbind(1)

    def stage_b(self, seen: Tensor, scans: Tensor, labels: Tensor, depth_mm: Tensor, instruments: Tensor) -> Tensor:
        anchors = (seen if self.tuned else self.frozen(self.image, seen))[:, :-3]
        embedding, estimates, logits = self.oct(self.floats(scans, True), depth_mm)
        return (
            losses.regression(estimates, labels[:, 0], labels[:, 1], (1, 6))
            + 0.5 * losses.location(logits[:, :2], losses.cell_weights(labels[:, 4:6], logits.shape[2], 2))
            + losses.triplet(anchors, embedding, instruments)
        )

    def frozen(self, encoder: nn.Module, pixels: Any, *more: Tensor) -> Tensor:
        with torch.no_grad():
            return networks.features_of(*encoder(self.floats(pixels), *more)[:2])

    def draw_stretches(self) -> tuple[Any, ...]:
        stretches, labels, phases = [], [], []
        for operation in random.choices(self.operations, k=SEQUENCES):
            first = random.randrange(operation.frames - STRETCH + 1)
            frames, with_scans = range(first, first + STRETCH), random.random() < 0.5
            if self.tuned:
                image, scans = (part[first : first + STRETCH] for part in self.features[operation.id])
                stretches.append(torch.cat([image, scans * with_scans], 1))
            else:
                scans = operation.scans(frames) if with_scans else None
                stretches.append((operation.images(frames), scans, operation.depth_mm))
            labels.append(operation.labels[frames])
            phases.append(operation.phases[frames])
        return stretches, torch.stack(labels), torch.stack(phases)

    def joint_features(self, images: Tensor, scans: Tensor | None, depth_mm: float) -> Tensor:
        seen = self.frozen(self.image, images)
        return torch.cat(
            [seen, 0 * seen if scans is None else self.frozen(self.oct, scans, torch.tensor([depth_mm]))], 1
        )

    def stage_c(self, model: nn.Module, stretches: Any, labels: Tensor, phases: Tensor) -> Tensor:
        features = torch.stack(stretches if self.tuned else [self.joint_features(*stretch) for stretch in stretches])
        logits, estimates = model(features.transpose(1, 2))
        errors = losses.regression(estimates.transpose(1, 2).float(), labels[..., 0], labels[..., 1], (4, 4))
        return losses.segmentation(logits.float(), phases) + errors

    def train(self, steps_a: int, steps_b: int, steps_c: int) -> list[float]:
        last = [self.run([self.image, self.text], steps_a, 4e-3, self.draw_passages, self.stage_a)]
        cached = self.operations if self.tuned else []
        self.features = {o.id: [self.frozen(self.image, o.kept["images"])] for o in cached}
        last.append(self.run([self.oct], steps_b, 4e-3, self.draw_scans, self.stage_b))
        for o in cached:
            self.features[o.id].append(self.frozen(self.oct, o.kept["scans"], torch.tensor([o.depth_mm])))
        for online in (False, True):
            model = networks.MsTcn(2 * (networks.EMBEDDING + 3), online=online)
            last.append(self.run([model], steps_c, 2e-3, self.draw_stretches, lambda *b, m=model: self.stage_c(m, *b)))
        return last


if __name__ == "__main__":
    cv2.setNumThreads(0)
    print(json.dumps(Demo(Path(sys.argv[1]), sys.argv[2] == "tuned").train(*map(int, sys.argv[3:]))))
