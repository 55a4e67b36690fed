"""Trains a small PyTorch model to tell the phase of live frames: python train_on_live_frames.py [EYES]."""

import sys

import torch
from torch import nn

import vitreo
from vitreo.torch import Shuffled


def main(eyes: int) -> None:
    frames = vitreo.Simulator("tiny", seed=0, sequences=eyes, streams=["microscope"])
    phases = frames.about["phases"]
    blocks = [[nn.Conv2d(a, b, 4, 4), nn.BatchNorm2d(b), nn.ReLU()] for a, b in ((3, 16), (16, 32))]
    model = nn.Sequential(*blocks[0], *blocks[1], nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(32, len(phases)))
    optimiser = torch.optim.AdamW(model.parameters(), 1e-2)
    loader = torch.utils.data.DataLoader(Shuffled(frames), batch_size=16, num_workers=2, persistent_workers=True)
    for epoch in range(3):
        losses = []
        for batch in loader:
            logits = model(batch["microscope"].permute(0, 3, 1, 2) / 255)
            loss = nn.functional.cross_entropy(logits, torch.tensor([phases.index(name) for name in batch["phase"]]))
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
        print(f"epoch {epoch}: loss {sum(losses) / len(losses):.3f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 32)
