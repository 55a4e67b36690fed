"""Loads the microscope encoder of a run that started from a ResNet: python load_into_timm.py RUN resnet50."""

import sys

import timm
import torch
from safetensors.torch import load_file


def microscope_encoder(run: str, architecture: str) -> torch.nn.Module:
    """From RGB images between 0 and 1 to the shared latent space."""
    weights = load_file(f"{run}/model.safetensors")
    model = timm.create_model(architecture, num_classes=len(weights["image.project.bias"]))
    renamed = {name.replace("image.project.", "fc.").removeprefix("image.resnet."): w for name, w in weights.items()}
    model.load_state_dict({name: renamed[name] for name in model.state_dict() if "num_batches" not in name})
    mean, deviation = (weights[f"image.{name}"].view(3, 1, 1) for name in ("mean", "deviation"))
    model.register_forward_pre_hook(lambda _model, inputs: (inputs[0] - mean) / deviation)
    return model.eval()


if __name__ == "__main__":
    print(microscope_encoder(*sys.argv[1:3])(torch.rand(1, 3, 336, 336)).shape)
