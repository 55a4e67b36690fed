"""For PyTorch's DataLoader. Only this module needs PyTorch."""

import random
from collections.abc import Iterator

import torch

from vitreo.frames import Frame, Frames

_FRAMES_AT_ONCE = 32


class Shuffled(torch.utils.data.IterableDataset):
    """Every frame once in each epoch, mixed within a `window` of sequences, which suits the live simulator.

    Workers take different sequences, so each operation is performed once.
    """

    def __init__(self, frames: Frames, window: int = 8) -> None:
        self.frames, self.window = frames, window

    def __iter__(self) -> Iterator[Frame]:
        worker = torch.utils.data.get_worker_info()
        sequences = list(range(self.frames.sequences))
        if worker:
            sequences = sequences[worker.id :: worker.num_workers]
        luck = random.Random(int(torch.randint(2**62, ())))
        luck.shuffle(sequences)
        for first in range(0, len(sequences), self.window):
            mixed = sequences[first : first + self.window]
            places = [(sequence, row) for sequence in mixed for row in range(self.frames.frames_in(sequence))]
            luck.shuffle(places)
            for start in range(0, len(places), _FRAMES_AT_ONCE):
                yield from self.frames.read(places[start : start + _FRAMES_AT_ONCE])
