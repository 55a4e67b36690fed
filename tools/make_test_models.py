"""Writes tests/fixtures/models: a tiny random ResNet and BERT, with what timm and transformers make of some inputs."""

import json
import shutil
import string
from pathlib import Path

import torch
from safetensors.torch import save_file
from timm.models.resnet import Bottleneck, ResNet
from transformers import BertConfig, BertModel, BertTokenizer

FOLDER = Path(__file__).resolve().parent.parent / "tests/fixtures/models"
WORDS = "the a is it red green blue so and forceps peel membrane dye retina cafe naive 眼 глаз"
TEXTS = ["The forceps' PEEL is naïve: café\tглаз,眼科 [SEP] x\u200by", "", "re\u0301tina " + "x" * 101]


def randomise(model: torch.nn.Module) -> None:
    """Norms start as the identity, which would hide a mix-up of their tensors."""
    for name, tensor in model.state_dict().items():
        if tensor.dim() == 1 and tensor.is_floating_point():
            tensor.uniform_(*((0.5, 1.5) if name.endswith(("weight", "var")) else (-0.2, 0.2)))


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    shutil.rmtree(FOLDER, ignore_errors=True)
    for name in ("resnet", "bert"):
        (FOLDER / name).mkdir(parents=True)

    resnet = ResNet(Bottleneck, (1, 2, 1, 1), num_classes=2, cardinality=2, base_width=32, channels=(4, 4, 8, 8)).eval()
    randomise(resnet)
    torch.save(resnet.state_dict(), FOLDER / "resnet/pytorch_model.bin")

    letters = list(string.ascii_lowercase)
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,:'", *letters[1:], *WORDS.split()]
    vocabulary += ["##" + letter for letter in letters]
    (FOLDER / "bert/vocab.txt").write_text("\n".join(vocabulary) + "\n")
    sizes = {"hidden_size": 16, "num_hidden_layers": 5, "num_attention_heads": 2, "intermediate_size": 24}
    bert = BertModel(BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, initializer_range=0.3, **sizes))
    randomise(bert.eval())
    bert.config.to_json_file(FOLDER / "bert/config.json")
    # As checkpoints from before 2020 have it: the older file form, and the older names.
    old = {
        "bert." + name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta"): value
        for name, value in bert.state_dict().items()
    }
    torch.save(old, FOLDER / "bert/pytorch_model.bin", _use_new_zipfile_serialization=False)

    ids = BertTokenizer.from_pretrained(FOLDER / "bert")(TEXTS)["input_ids"]
    states = bert(torch.tensor(ids[:1]), output_hidden_states=True).hidden_states
    images = torch.randn(1, 3, 40, 40)
    features = resnet.forward_head(resnet.forward_features(images), pre_logits=True)
    save_file(
        {"images": images, "features": features, "sentence": torch.stack(states[-4:]).sum(0).mean((0, 1))},
        FOLDER / "expected.safetensors",
        {"ids": json.dumps(dict(zip(TEXTS, ids, strict=True)))},
    )


if __name__ == "__main__":
    main()
