"""The simulator and stored datasets, as sequences of frames."""

import bisect
import collections
import dataclasses
import functools
import itertools
import json
import math
import operator
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from vitreo import _sources
from vitreo.settings import Settings, assignments

Frame = dict[str, Any]
"""Each stream's pixels, each label, and the `sequence`'s id."""

_FRAMES_AT_ONCE = 32
_MISSING = dict.fromkeys(("phase", "action", "instrument"), "") | dict.fromkeys(
    ("distance_um", "distance", "jaw_closure", "tip_x_px", "tip_y_px"), math.nan
)

# What a forked process inherits has lost its threads, so it can be neither used nor closed.
_inherited: list[object] = []


@dataclasses.dataclass(frozen=True)
class Sequence:
    """All that is known about one video, bar its pixels."""

    id: str
    eye_id: str
    fps: float
    oct_um_per_row: float | None
    streams: list[str]
    labels: dict[str, Any]
    narration: list[dict[str, Any]]
    keysteps: list[dict[str, Any]]
    abstract: str
    details: dict[str, Any]


def _threads() -> int:
    """VITREO_THREADS, or else a DataLoader's workers share the cores. Zero means all of them."""
    if given := os.environ.get("VITREO_THREADS"):
        return int(given)
    worker = sys.modules["torch"].utils.data.get_worker_info() if "torch" in sys.modules else None
    return max(len(os.sched_getaffinity(0)) // worker.num_workers, 1) if worker else 0


class _Opened:
    """A source in one process."""

    def __init__(self, source: _sources.Live | _sources.Stored) -> None:
        self.source, self.process = source, os.getpid()

        @functools.lru_cache(256)
        def describe(index: int) -> Sequence:
            about, labels = source.describe(index)
            return Sequence(labels=labels, **json.loads(about))

        self.describe = describe
        self._recent_indices: set[int] = set()

    def describe_all(self, indices: set[int]) -> dict[int, Sequence]:
        """Sequences that the last call did not ask for may need a rollout, so they are described in parallel."""
        new_indices, self._recent_indices = indices - self._recent_indices, indices
        if isinstance(self.source, _sources.Live):
            self.source.reserve_episodes(len(indices))
        if len(new_indices) > 1:
            with ThreadPoolExecutor(_threads() or len(os.sched_getaffinity(0))) as pool:
                list(pool.map(self.describe, new_indices))
        return {index: self.describe(index) for index in indices}


class Frames:
    """The frames of all sequences, one after another. It pickles as its settings, and opens anew in each process."""

    def __init__(
        self, kind: type[_sources.Live | _sources.Stored], arguments: tuple[Any, ...], streams: Iterable[str] | None
    ) -> None:
        self._kind, self._arguments = kind, arguments
        self._opened: _Opened | None = None
        first = self.sequence(0)
        self.sequences: int = self._open().source.size()
        self.streams: list[str] = first.streams if streams is None else list(streams)
        self._missing = {
            name: "" if isinstance(column, list) else math.nan for name, column in first.labels.items()
        } | _MISSING

    def _open(self) -> _Opened:
        if self._opened is None or self._opened.process != os.getpid():
            if self._opened is not None:
                _inherited.append(self._opened)
            _sources.set_threads(_threads())
            make: Callable[..., _sources.Live | _sources.Stored] = self._kind
            self._opened = _Opened(make(*self._arguments))
        return self._opened

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_opened": None}

    @property
    def about(self) -> dict[str, Any]:
        """As in manifest.json: `phases`, `mask_classes` and more."""
        return dict(json.loads(self._open().source.about()))

    def sequence(self, index: int) -> Sequence:
        return self._open().describe(range(self._open().source.size())[index])

    def frames_in(self, sequence: int) -> int:
        return self._open().source.frames(range(self.sequences)[sequence])

    def _read_streams(
        self, indices: Iterable[tuple[int, int]], to_device: bool
    ) -> tuple[list[tuple[Sequence, int]], dict[str, Any]]:
        """Each index's sequence and row, and the pixels of each stream."""
        pairs = [(operator.index(index), operator.index(row)) for index, row in indices]
        for index, row in pairs:
            if index not in range(self.sequences):
                raise IndexError(f"there is no frame {row} in sequence {index}")
        sequences = self._open().describe_all({index for index, _ in pairs})
        for index, row in pairs:
            if row not in range(len(sequences[index].labels["frame"])):
                raise IndexError(f"there is no frame {row} in sequence {index}")
        return [(sequences[index], row) for index, row in pairs], self._open().source.read(
            pairs, self.streams, to_device
        )

    def read_batch(self, indices: Iterable[tuple[int, int]], *, on_device: bool = True) -> dict[str, Any]:
        """The frames at these (sequence, frame) indices, with each stream and label stacked along a first axis.

        Streams support DLPack, as in `torch.from_dlpack(batch["microscope"])`. With `on_device`, a simulator that
        renders on a CUDA device leaves them in its memory; otherwise they are NumPy arrays.
        """
        rows, pixels = self._read_streams(indices, on_device)
        batch: dict[str, Any] = {}
        for name, blank in self._missing.items():
            values = [sequence.labels[name][row] if name in sequence.labels else blank for sequence, row in rows]
            batch[name] = values if isinstance(blank, str) else np.array(values, dtype=np.float64)
        frame_numbers = np.array([row for _, row in rows], dtype=np.int64)
        return batch | pixels | {"frame": frame_numbers, "sequence": [sequence.id for sequence, _ in rows]}

    def read(self, places: Iterable[tuple[int, int]]) -> list[Frame]:
        """The frames at these (sequence, frame) indices, which are quicker together than one by one."""
        rows, pixels = self._read_streams(places, False)
        frames = []
        for slot, (sequence, row) in enumerate(rows):
            labels = sequence.labels
            frame: Frame = {
                name: labels[name][row] if name in labels else blank for name, blank in self._missing.items()
            }
            frames.append(
                frame | {name: array[slot] for name, array in pixels.items()} | {"frame": row, "sequence": sequence.id}
            )
        return frames

    @functools.cached_property
    def _starts(self) -> list[int]:
        return [0, *itertools.accumulate(map(self.frames_in, range(self.sequences)))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitems__(self, indices: Iterable[int]) -> list[Frame]:
        numbers = [range(len(self))[index] for index in indices]
        owners = [bisect.bisect(self._starts, number) - 1 for number in numbers]
        return self.read((owner, number - self._starts[owner]) for owner, number in zip(owners, numbers, strict=True))

    def __getitem__(self, index: int) -> Frame:
        return self.__getitems__([index])[0]

    def __iter__(self) -> Iterator[Frame]:
        """The next frames are made while the caller has these."""
        with ThreadPoolExecutor(2) as pool:
            coming: collections.deque[Future[list[Frame]]] = collections.deque()
            self._open()
            for sequence in range(self.sequences):
                rows = range(self.frames_in(sequence))
                for first in rows[::_FRAMES_AT_ONCE]:
                    coming.append(
                        pool.submit(self.read, [(sequence, row) for row in rows[first : first + _FRAMES_AT_ONCE]])
                    )
                    if len(coming) > 1:
                        yield from coming.popleft().result()
            for frames in coming:
                yield from frames.result()


class Simulator(Frames):
    """Live frames: the same operations that `vitreo generate` stores for this scene and seed.

    `scene` is a preset or a YAML file, and `settings` change it as `--set` does. Any `streams` can be rendered.
    """

    def __init__(
        self,
        scene: str | os.PathLike[str] = "standard",
        seed: int = 0,
        sequences: int = 1,
        *,
        settings: Settings = None,
        streams: Iterable[str] | None = None,
    ) -> None:
        if sequences < 1 or seed < 0:
            raise _sources.InputError("sequences must be at least 1, and seed at least 0")
        super().__init__(
            _sources.Live, (_sources.load_scene(os.fspath(scene), assignments(settings)), seed, sequences), streams
        )


class Dataset(Frames):
    """Stored frames, in any order. By default, each has the streams of the first sequence."""

    def __init__(self, path: str | os.PathLike[str], *, streams: Iterable[str] | None = None) -> None:
        super().__init__(_sources.Stored, (os.path.abspath(path),), streams)
