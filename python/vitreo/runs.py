"""Trained runs."""

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vitreo._sources import InputError
from vitreo.settings import Settings, assignments

Table = dict[str, Any]
"""The columns of `vitreo predict`'s CSV: an array for numbers, and a list for `phase`."""


class Run:
    def __init__(self, path: str | os.PathLike[str], settings: Settings = None) -> None:
        from vitreo import _models  # loads LibTorch

        self._model = _models.Model(path, assignments(settings))
        self.phases: list[str] = self._model.phases()

    def predict(
        self, video: str | os.PathLike[str] | ArrayLike, *, fps: float | None = None, online: bool = False
    ) -> Table:
        """Of a video file, or of RGB bytes as [frame, row, column, 3] with their `fps`."""
        if isinstance(video, str | os.PathLike):
            if fps is not None or os.path.isdir(video):
                raise InputError(f"{video}: give a video file without fps; predict_all takes folders and datasets")
            return next(iter(self.predict_all(video, online=online).values()))
        frames = np.ascontiguousarray(video)
        if fps is None or frames.dtype != np.uint8 or frames.ndim != 4 or frames.shape[3] != 3:
            raise InputError("frames must be uint8 as [frame, row, column, 3], and come with their fps")
        return self._model.predict_frames(frames, fps, online)

    def predict_all(self, path: str | os.PathLike[str], *, online: bool = False) -> dict[str, Table]:
        """Of each video of a folder, or each sequence of a dataset with its B-scans, by name."""
        return self._model.predict_videos(path, online)


def load(run: str | os.PathLike[str], settings: Settings = None) -> Run:
    """`settings` may give the `device` and `precision`."""
    return Run(run, settings)
