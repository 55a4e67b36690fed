"""Holds our ResNets, BERT and tokenizer against timm, torchvision and transformers, with real weights."""

import json
import random

import timm
import torch
import torchvision
import transformers
from transformers import AutoModel, AutoTokenizer

from tests.accept.figures import figure, nearest_bert
from tests.accept.probe import gap, probe

TEXTS = [
    "Now I'm grasping the ILM with 25-gauge forceps (Brilliant Blue G, 0.025%).",
    "Die epiretinale Gliose wird abgelöst; déjà vu, İstanbul, ΟΔΟΣ, Ångström, straße, ﬁbrosis, Việt Nam.",
    "Эпиретинальная мембрана 黄斑前膜を剥離する 망막 الشبكية रेटिना จอตา 👁️",
    "tab\there\u00a0no\u200bbreak\ufffd [MASK] [sep] $5+3^2 «quoted» " + "pneumono" * 14,
]
MEAN, DEVIATION = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).view(2, 3, 1, 1)


def random_texts():
    """Letters, marks and signs of the scripts that Unicode has not changed since the tokenizers library's tables."""
    blocks = [(9, 0x7E), (0x20, 0x36F), (0x384, 0x4FF), (0x5D0, 0x5EA), (0x621, 0x652), (0x2000, 0x205F)]
    blocks += [(0x3041, 0x30FF), (0x4E00, 0x4FFF), (0xAC00, 0xAD00), (0xFF01, 0xFF5E)]
    draw = random.Random(0)
    word = lambda block: "".join(chr(draw.randint(*block)) for _ in range(draw.randint(1, 6)))  # noqa: E731
    return [" ".join(word(draw.choice(blocks)) for _ in range(8)) for _ in range(500)]


def check_pair(scratch, resnet_name, bert_name):
    images, texts = torch.rand(2, 3, 336, 336), TEXTS + random_texts()
    sets = f"model={{image_weights: {resnet_name}, text_weights: {bert_name}}}"
    ours = probe(scratch, "encoders", {"images": images}, sets, metadata={"texts": json.dumps(texts)})
    resnet = timm.create_model("hf-hub:" + resnet_name, pretrained=True, num_classes=0).eval()
    figure(f"{resnet_name} against timm", gap(ours["resnet"], resnet(images)), high=1e-4)

    ids = AutoTokenizer.from_pretrained(bert_name)(texts)["input_ids"]
    unequal = sum(ours[f"ids{i}"].tolist() != own for i, own in enumerate(ids))
    figure(f"{bert_name}: texts of {len(texts)} with other ids", unequal, high=0)
    bert = AutoModel.from_pretrained(bert_name).eval()
    states = [torch.cat(bert(torch.tensor([own]), output_hidden_states=True).hidden_states[1:]) for own in ids[:4]]
    figure(
        "  its layers against transformers", max(gap(ours[f"states{i}"], s) for i, s in enumerate(states)), high=1e-4
    )


def check_peskavlp(scratch, bert_name):
    """The released checkpoints are not on the hub, so this one is built in their layout from torchvision's ResNet."""
    resnet = torchvision.models.resnet50().eval()
    resnet.load_state_dict(timm.create_model("resnet50.tv_in1k", pretrained=True).state_dict())
    resnet.fc = torch.nn.Identity()
    embedder, bert = torch.nn.Linear(2048, 768), AutoModel.from_pretrained(bert_name).eval()
    bert.encoder.layer[-1].output.dense.weight.mul_(0.5)  # so that it is not the hub's BERT that gets through
    parts = {"backbone_img.model": resnet, "backbone_img.global_embedder": embedder, "backbone_text.model": bert}
    state = {f"{part}.{name}": value for part, module in parts.items() for name, value in module.state_dict().items()}
    torch.save(state, scratch / "peskavlp.pth")

    images = torch.rand(2, 3, 224, 224)
    sets = f"model={{peskavlp: {scratch}/peskavlp.pth, text_weights: {bert_name}, embedding: 768}}"
    ours = probe(scratch, "encoders", {"images": images}, sets, metadata={"texts": json.dumps(TEXTS[:1])})
    states = bert(**AutoTokenizer.from_pretrained(bert_name)(TEXTS[0], return_tensors="pt"), output_hidden_states=True)
    text = torch.stack(states.hidden_states[-4:]).sum(0).mean(1)
    worst = max(gap(ours["image"], embedder(resnet((images - MEAN) / DEVIATION))), gap(ours["text"], text))
    figure("A checkpoint in PeskaVLP's layout against PyTorch", worst, high=1e-4)


@torch.no_grad()
def check(scratch):
    torch.manual_seed(0)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    bert = nearest_bert()
    check_pair(scratch, "timm/resnet50.tv_in1k", bert)
    check_pair(scratch, "timm/resnet18.a1_in1k", "google-bert/bert-base-uncased")
    check_pair(scratch, "timm/resnet50.a1_in1k", "google-bert/bert-base-multilingual-cased")
    check_peskavlp(scratch, bert)
