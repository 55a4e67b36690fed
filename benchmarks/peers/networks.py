"""Vitreo's networks as one would write them in PyTorch. They load a run's model.safetensors."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

WIDTH, EMBEDDING, GLIMPSE_PX, CELL_PX = 16, 96, 32, 8


def unit(inputs: int, outputs: int, kernel: object = 3, **options: object) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, kernel, **({"padding": 1, "bias": False} | options))
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def perceptron(inputs: int) -> nn.Module:
    hidden = 2 * EMBEDDING
    return nn.Sequential(nn.Linear(inputs, hidden), nn.LayerNorm(hidden), nn.GELU(), nn.Linear(hidden, EMBEDDING))


def expected_cell(weights: Tensor) -> Tensor:
    return (weights * torch.arange(weights.shape[-1])).sum(-1)


def features_of(embedding: Tensor, estimates: Tensor) -> Tensor:
    return torch.cat([F.rms_norm(embedding, embedding.shape[1:]), estimates, torch.ones(len(embedding), 1)], 1)


class GlimpseEncoder(nn.Module):
    def __init__(self, w: int = WIDTH) -> None:
        super().__init__()
        self.fine = nn.Sequential(*unit(3, w, 4, stride=4, padding=0), *unit(w, 2 * w, stride=2), *unit(2 * w, 2 * w))
        self.middle = nn.Sequential(*unit(2 * w, 3 * w, stride=2), *unit(3 * w, 3 * w))
        self.coarse = nn.Sequential(*unit(3 * w, 6 * w, stride=2))
        self.heat_from_fine, self.heat_from_middle = nn.Conv2d(2 * w, 1, 1), nn.Conv2d(3 * w, 1, 1)
        steps = [(3, w, 1), (w, 2 * w, 2), (2 * w, 2 * w, 1), (2 * w, 3 * w, 2), (3 * w, 4 * w, 2)]
        self.close = nn.Sequential(*[layer for a, b, stride in steps for layer in unit(a, b, stride=stride)])
        self.project, self.estimate = perceptron(w * (9 + 64)), nn.Linear(EMBEDDING, 2)

    def forward(self, images: Tensor, gaze: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        fine = self.fine(images)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        wide = F.interpolate(self.heat_from_middle(middle), fine.shape[2:], mode="bilinear")
        heat = (self.heat_from_fine(fine) + wide).squeeze(1).float()
        weights = (1.5 * heat.detach()).flatten(1).softmax(1).view_as(heat)
        centres = (torch.stack([expected_cell(weights.sum(1)), expected_cell(weights.sum(2))], 1) + 0.5) * CELL_PX - 0.5
        if gaze is not None:
            centres = torch.where(gaze.isnan(), centres, gaze)
        about_tip = (middle * F.adaptive_avg_pool2d(weights[:, None], middle.shape[2:])).sum((2, 3))

        steps = torch.arange(GLIMPSE_PX) - (GLIMPSE_PX - 1) / 2
        x, y = (centres[:, :, None] + steps).round().clamp(0, images.shape[2] - 1).long().unbind(1)
        frames = torch.arange(len(images)).view(-1, 1, 1)
        patches = images.permute(0, 2, 3, 1)[frames, y[:, :, None], x[:, None]].permute(0, 3, 1, 2)
        mean = patches.mean((2, 3), keepdim=True)
        close = self.close((patches - mean) / (mean + 0.2))
        embedding = self.project(torch.cat([coarse.mean((2, 3)) * 3, about_tip * 8, close.flatten(1) * 0.5], 1))
        return embedding.float(), self.estimate(embedding).float(), heat


class ColumnEncoder(nn.Module):
    def __init__(self, w: int = WIDTH, columns: int = 6) -> None:
        super().__init__()
        self.fold = nn.Sequential(
            *unit(2, w, 4, stride=2),
            *unit(w, 3 * w // 2, stride=(1, 2)),
            *unit(3 * w // 2, 2 * w, stride=(1, 2)),
            *unit(2 * w, 4 * w, (1, columns), padding=0),
        )
        self.along = nn.Sequential(
            *[layer for d in (2, 6) for layer in unit(4 * w, 4 * w, (3, 1), padding=(d, 0), dilation=(d, 1))]
        )
        self.marks = nn.Conv2d(4 * w, 6, 1)
        self.project, self.estimate = perceptron(7 + 12 * w), nn.Linear(EMBEDDING, 2)

    def forward(self, scans: Tensor, depth_mm: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        folded = self.fold(scans - scans.mean((1, 2, 3), keepdim=True))
        column = folded + self.along(folded)
        logits = self.marks(column).squeeze(3).float()
        weights = logits.softmax(2)
        marks_mm = expected_cell(weights) / logits.shape[2] * depth_mm[:, None]
        at_marks = (weights[:, :2] @ column.squeeze(3).transpose(1, 2)).flatten(1)
        surface_mm = marks_mm[:, 1:2]
        parts = [4 * (surface_mm - marks_mm), surface_mm, 0.3 * at_marks, column.mean((2, 3))]
        embedding = self.project(torch.cat(parts, 1))
        return embedding.float(), self.estimate(embedding).float(), logits


class BagOfWords(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.bag, self.project = nn.EmbeddingBag(4096, 3 * WIDTH), perceptron(3 * WIDTH)

    def forward(self, texts: list[Tensor]) -> Tensor:
        offsets = torch.tensor([0, *map(len, texts[:-1])]).cumsum(0)
        return self.project(F.layer_norm(self.bag(torch.cat(texts), offsets), (3 * WIDTH,))).float()


class MsTcn(nn.Module):
    """MS-TCN++ with the second head, over [sequence, feature, time]. The defaults are the demo's."""

    def __init__(
        self, features: int, channels: int = 48, layers: int = 6, refinements: int = 2, online: bool = False
    ) -> None:
        super().__init__()
        self.layers, self.refinements, self.online = layers, refinements, online
        self.dropout = nn.Dropout(0.3)

        def add(name: str, inputs: int = channels, outputs: int = channels, dilation: int = 0) -> None:
            padding = 0 if online else dilation
            self.add_module(name, nn.Conv1d(inputs, outputs, 3 if dilation else 1, 1, padding, max(dilation, 1)))

        for stage in range(refinements + 1):
            add(f"stage{stage}_in", 5 if stage else features)
            for i in range(layers - 1 if stage else layers):
                if stage == 0:
                    add(f"stage0_layer{i}_falling", dilation=2 ** (layers - 1 - i))
                add(f"stage{stage}_layer{i}_rising", dilation=2**i)
                add(f"stage{stage}_layer{i}_mix", channels if stage else 2 * channels)
            add(f"stage{stage}_out", outputs=5)
        add("regress_hidden", features + channels, dilation=1)
        add("regress_out", outputs=2)

    def convolve(self, name: str, x: Tensor) -> Tensor:
        kernel = getattr(self, name)
        return kernel(F.pad(x, (2 * kernel.dilation[0], 0)) if self.online and kernel.kernel_size[0] > 1 else x)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        x = self.convolve("stage0_in", features)
        for i in range(self.layers):
            pair = torch.cat([self.convolve(f"stage0_layer{i}_{way}", x) for way in ("falling", "rising")], 1)
            x = x + self.dropout(self.convolve(f"stage0_layer{i}_mix", pair).relu_())
        hidden = F.gelu(self.convolve("regress_hidden", torch.cat([features, x], 1)))
        logits = [self.convolve("stage0_out", x)]
        for stage in range(1, self.refinements + 1):
            x = self.convolve(f"stage{stage}_in", logits[-1].softmax(1))
            for i in range(self.layers - 1):
                name = f"stage{stage}_layer{i}"
                x = x + self.dropout(self.convolve(name + "_mix", self.convolve(name + "_rising", x).relu_()))
            logits.append(self.convolve(f"stage{stage}_out", x))
        microscope, scans = features.chunk(2, 1)
        own = torch.stack([microscope[:, -3], torch.lerp(microscope[:, -2], scans[:, -2], scans[:, -1])], 1)
        return torch.stack(logits), own + 0.3 * self.convolve("regress_out", hidden)
