"""Writes tests/fixtures/language: a tiny random Qwen2-VL and Llama, with what transformers makes of some inputs."""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "tests/fixtures/language"
SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|video_pad|>"]
TEXTS = [
    "The surgeon's flap TEARS at 12.5 s,  doesn't it?\n\n  I'LL see",
    "re\u0301tine глаз 眼科 ٣٤ ½ 👁️\u00a0x\t\r\n ",
    "",
]
SYSTEM, QUESTION = "You explain surgery.", "Which dye is used?"
NEW_TOKENS = 12


def make_tokenizer(like_qwen: bool) -> Tokenizer:
    tokenizer = Tokenizer(models.BPE())
    first = pre_tokenizers.Split(Regex(PRETOKENIZE_REGEX), "isolated") if like_qwen else pre_tokenizers.Digits(True)
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=not like_qwen)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([first, as_bytes])
    tokenizer.decoder = decoders.ByteLevel()
    if like_qwen:
        tokenizer.normalizer = normalizers.NFC()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=440, special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([(ROOT / "assets/narration/questions.yaml").read_text(), *TEXTS * 40], trainer)
    return tokenizer


def make_model(folder: Path, sees: bool, width: int = 32, stored: torch.dtype = torch.bfloat16) -> None:
    text: dict[str, Any] = {"vocab_size": 448, "hidden_size": width, "intermediate_size": 48, "num_hidden_layers": 2}
    text |= {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 2048}
    text |= {"bos_token_id": 0, "eos_token_id": 2, "initializer_range": 0.25}
    if sees:
        rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [width // 8 - 2, 1, 1]}
        vision = {"depth": 2, "embed_dim": 16, "num_heads": 2, "hidden_size": width, "initializer_range": 0.1}
        config = transformers.Qwen2VLConfig(
            text_config=text | {"rope_parameters": rope}, vision_config=vision, video_token_id=5, image_token_id=447
        )
        model = transformers.Qwen2VLForConditionalGeneration(config)
        transformers.Qwen2VLImageProcessor().save_pretrained(folder)
    else:
        model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**text, tie_word_embeddings=True))
    for name, tensor in model.state_dict().items():
        if tensor.dim() == 1:  # norms and biases start as nothing, which would hide a mix-up
            tensor.uniform_(*((0.5, 1.5) if name.endswith("weight") else (-0.3, 0.3)))
    model.to(stored).save_pretrained(folder, max_shard_size="80KB" if sees else "1GB")
    make_tokenizer(sees).save(str(folder / "tokenizer.json"), pretty=False)


def correct_text_positions(model: Any) -> None:
    """Makes the text after one video start at its largest position plus one, time included.

    Transformers 4.49 and 5.27 do so, and are unchanged by this; the releases of 5 on conda-forge ignore the time axis.
    """
    get_rope_index = model.get_rope_index

    def get_corrected_index(input_ids: torch.Tensor, *args: Any, **kwargs: Any) -> tuple[torch.Tensor, torch.Tensor]:
        positions, deltas = get_rope_index(input_ids, *args, **kwargs)
        end = int((input_ids[0] == model.config.video_token_id).nonzero().max()) + 1
        positions[..., end:] += positions[..., :end].max() + 1 - positions[0, 0, end]
        return positions, torch.full_like(deltas, int(positions.max()) + 1 - input_ids.shape[1])

    model.get_rope_index = get_corrected_index


def load(name: str | Path, sees: bool) -> Any:
    kind = transformers.Qwen2VLForConditionalGeneration if sees else transformers.AutoModelForCausalLM
    model = kind.from_pretrained(name, dtype=torch.float32).eval()
    if sees:
        correct_text_positions(model.model)
    return model


def prompt_of(tokenizer: Tokenizer, frames: torch.Tensor | None, side_px: int) -> dict[str, torch.Tensor]:
    """The inputs for SYSTEM and QUESTION, about frames as [frame, row, column, 3] if there are any."""
    inputs, video = {}, ""
    if frames is not None:
        size = {"shortest_edge": 1, "longest_edge": side_px**2}
        processor = transformers.Qwen2VLVideoProcessor(size=size, cap_pixels_per_frame=False)
        inputs = dict(processor(videos=[frames.permute(0, 3, 1, 2)], return_tensors="pt"))
        video = f"<|vision_start|>{'<|video_pad|>' * (int(inputs['video_grid_thw'].prod()) // 4)}<|vision_end|>"
    turns = f"system\n{SYSTEM}<|im_end|>\n<|im_start|>user\n{video}{QUESTION}<|im_end|>\n<|im_start|>assistant\n"
    inputs["input_ids"] = torch.tensor([tokenizer.encode("<|im_start|>" + turns).ids])
    if frames is not None:
        inputs["mm_token_type_ids"] = 2 * (inputs["input_ids"] == tokenizer.token_to_id("<|video_pad|>")).int()
    return inputs


def greedy(model: Any, inputs: dict[str, torch.Tensor], tokens: int) -> torch.Tensor:
    """Without the token that ends the turn."""
    said: torch.Tensor = model.generate(**inputs, max_new_tokens=tokens, do_sample=False, repetition_penalty=1.0)
    said = said[0, inputs["input_ids"].shape[1] :]
    return said[:-1] if said[-1] in torch.tensor(model.generation_config.eos_token_id) else said


def main() -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    shutil.rmtree(FOLDER, ignore_errors=True)
    frames = torch.randint(256, (6, 64, 100, 3), dtype=torch.uint8) // 64 * 80
    expected, ids = {"frames": frames}, {}
    for name, sees in (("qwen2_vl", True), ("llama", False)):
        make_model(FOLDER / name, sees)
        tokenizer, model = Tokenizer.from_file(str(FOLDER / name / "tokenizer.json")), load(FOLDER / name, sees)
        inputs = prompt_of(tokenizer, frames if sees else None, 72)
        expected[name + ".logits"] = model(**inputs).logits[0, -4:].clone()
        expected[name + ".said"] = greedy(model, inputs, NEW_TOKENS).clone()
        ids[name] = json.dumps({text: tokenizer.encode(text).ids for text in TEXTS})
    save_file(expected, FOLDER / "expected.safetensors", ids)


if __name__ == "__main__":
    main()
