"""Reads a dataset's shards without Vitreo: python read_with_webdataset.py DATA."""

import sys
from pathlib import Path

import webdataset

shards = [str(shard) for shard in sorted(Path(sys.argv[1]).glob("sequences/*/frames.tar"))]
for sample in webdataset.WebDataset(shards, shardshuffle=False).decode("rgb8"):
    print(sample["__key__"], sample["microscope.jpg"].shape, sample["json"]["phase"], sample["json"]["distance_um"])
