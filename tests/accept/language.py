"""Holds the language models against transformers and PEFT, and times their generation."""

import json
import time

import torch
from huggingface_hub import hf_hub_download
from peft import PeftModel
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from tests.accept.figures import figure, vitreo
from tests.accept.probe import gap, probe
from tools.make_test_language_models import QUESTION, ROOT, SYSTEM, TEXTS, greedy, load, make_model, prompt_of

SMOL, QWEN = "HuggingFaceTB/SmolLM2-135M-Instruct", "Qwen/Qwen2-VL-2B-Instruct"
TOKENS = 48


def ours(scratch, name, frames=None, adapter="", texts=()):
    metadata = {"question": QUESTION, "adapter": str(adapter), "texts": json.dumps(list(texts))}
    sets = [f"vidlm.language_model={name}", f"vidlm.answer_tokens={TOKENS}", f"vidlm.system={SYSTEM}"]
    return probe(scratch, "chat", {} if frames is None else {"frames": frames}, *sets, metadata=metadata)


def compare(scratch, title, name, tokenizer_file, frames=None, adapter=""):
    """Returns the reference model and its inputs."""
    tokenizer, model = Tokenizer.from_file(str(tokenizer_file)), load(name, frames is not None)
    inputs = prompt_of(tokenizer, frames, 224)
    if adapter:
        plain = model(**inputs).logits[0]
        model = PeftModel.from_pretrained(model, adapter)
        figure(f"{title}: how far the adapter moves the logits", gap(model(**inputs).logits[0], plain), low=0.1)
    texts = TEXTS + [page.read_text()[:20000] for page in sorted(ROOT.glob("docs/*.md"))]
    texts = [text.replace("<|", "") for text in texts]
    got = ours(scratch, name, frames, adapter, texts)
    wrong = sum(got[f"ids{i}"].tolist() != tokenizer.encode(text).ids for i, text in enumerate(texts))
    figure(f"{title}: texts with other tokens", wrong, high=0)
    figure(f"{title}: logits", gap(got["logits"], model(**inputs).logits[0]), high=1e-3)
    figure(f"{title}: the same greedy text", int(got["said"].tolist() == greedy(model, inputs, TOKENS).tolist()), low=1)
    return model, inputs


def as_first_published(folder):
    """A flat configuration, and the tensors' other names."""
    config = json.loads((folder / "config.json").read_text())
    text = config.pop("text_config")
    rope = text.pop("rope_parameters")
    config = text | config | {"rope_theta": rope["rope_theta"]}
    config["rope_scaling"] = {"type": "mrope", "mrope_section": rope["mrope_section"]}
    (folder / "config.json").write_text(json.dumps(config))
    tensors = {}
    for shard in folder.glob("model*"):
        tensors |= {name: value.clone() for name, value in load_file(shard).items()} if shard.suffix != ".json" else {}
        shard.unlink()
    names = {"visual": "model.visual", "model": "model.language_model", "lm_head": "lm_head"}
    assert {name.split(".")[0] for name in tensors} == set(names)
    renamed = {names[name.split(".")[0]] + name[name.index(".") :]: value for name, value in tensors.items()}
    save_file(renamed, folder / "model.safetensors", {"format": "pt"})


def trained_adapter(scratch, name, out):
    few = "{steps: 2, batch: 1, learning_rate: 0.01}"
    sets = [f"vidlm.language_model={name}", f"vidlm.whole_video={few}", f"vidlm.clip={few}", "vidlm.finder.steps=1"]
    sets += [f"stage_{stage}.steps=1" for stage in "abc"] + ["vidlm.answer_tokens=2", "data.test_share=0"]
    vitreo("train", "--data", scratch / "eyes", "--out", out, *(word for each in sets for word in ("--set", each)))
    return out / "vidlm/clip"


def time_generation(scratch, model, inputs):
    """The best of three turns each, from the prompt to the last token."""
    best_ours = best_theirs = float("inf")
    for _ in range(3):
        got = ours(scratch, SMOL)
        best_ours = min(best_ours, got["seconds"].item())
        start = time.perf_counter()
        greedy(model, inputs, TOKENS)
        best_theirs = min(best_theirs, time.perf_counter() - start)
    rates = f"{len(got['said']) / best_ours:.0f} against {len(got['said']) / best_theirs:.0f} tokens/s"
    figure(f"SmolLM2: generation, {rates}", best_theirs / best_ours, low=2, gates=False)


@torch.no_grad()
def check(scratch):
    torch.manual_seed(1)
    vitreo("generate", "tiny", "--out", scratch / "eyes", "--sequences", 2)
    smol_tokenizer = hf_hub_download(SMOL, "tokenizer.json")
    model, inputs = compare(scratch, "SmolLM2", SMOL, smol_tokenizer)
    chat = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
    templated = AutoTokenizer.from_pretrained(SMOL).apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
    figure("SmolLM2: the prompt is its chat template's", int(templated == inputs["input_ids"][0].tolist()), low=1)
    time_generation(scratch, model, inputs)
    compare(
        scratch, "SmolLM2 with PEFT", SMOL, smol_tokenizer, adapter=trained_adapter(scratch, SMOL, scratch / "smol")
    )

    frames = torch.randint(256, (24, 270, 480, 3), dtype=torch.uint8) // 64 * 80
    small = scratch / "qwen"
    make_model(small, True, 64, torch.float32)
    compare(scratch, "random Qwen2-VL", small, small / "tokenizer.json", frames)
    as_first_published(small)
    adapter = trained_adapter(scratch, small, scratch / "qwen_run")
    compare(scratch, "the same in its other layout, with PEFT", small, small / "tokenizer.json", frames, adapter)
    try:
        qwen_tokenizer = hf_hub_download(QWEN, "tokenizer.json")
    except OSError:
        print(f"{QWEN} cannot be had, so its real weights are not checked", flush=True)
        return
    compare(scratch, "Qwen2-VL-2B", QWEN, qwen_tokenizer, frames[:4])
