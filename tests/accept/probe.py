"""Runs a part of the trainer on given tensors."""

import subprocess

from safetensors.torch import load_file, save_file

from tests.accept.figures import BIN


def probe(scratch, what, tensors, *sets, metadata=None):
    given, got = scratch / "given.safetensors", scratch / "got.safetensors"
    got.unlink(missing_ok=True)
    save_file({name: tensor.detach().contiguous() for name, tensor in tensors.items()}, given, metadata)
    subprocess.run([BIN / "trainer_probe", what, given, got, "device=cpu", "precision=fp32", *sets], check=True)
    return load_file(got)


def gap(ours, theirs):
    assert ours.shape == theirs.shape, (ours.shape, theirs.shape)
    return (ours - theirs).abs().max().item()
