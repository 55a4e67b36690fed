"""Converts a Whisper model in the format of `transformers` into an 8-bit GGML file that whisper.cpp reads."""

import struct
from pathlib import Path

import numpy as np

from tests.accept.figures import BIN

GGML_MAGIC = 0x67676D6C
MOSTLY_Q8 = 2007  # the second version of the quantised formats, and file type 7
F32, F16, Q8 = 0, 1, 8

# Applied in this order to each tensor's name.
RENAMES = {
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "layers": "blocks",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}


def integers(*values):
    return struct.pack(f"<{len(values)}i", *values)


def header(config):
    audio = config.max_source_positions, config.d_model, config.encoder_attention_heads, config.encoder_layers
    text = config.max_target_positions, config.d_model, config.decoder_attention_heads, config.decoder_layers
    return integers(GGML_MAGIC, config.vocab_size, *audio, *text, config.num_mel_bins, MOSTLY_Q8)


def vocabulary(tokenizer):
    """The ordinary tokens as bytes; whisper.cpp adds the special ones itself."""
    # Byte-level BPE writes a visible byte as itself, and the others as the characters from 256 on.
    hidden = [byte for byte in range(256) if byte == 32 or not chr(byte).isprintable()]
    byte_of = {chr(byte): byte for byte in range(256)} | {chr(256 + i): byte for i, byte in enumerate(hidden)}
    tokens = tokenizer.convert_ids_to_tokens(list(range(tokenizer.eos_token_id)))
    return integers(len(tokens)) + b"".join(integers(len(token)) + bytes(map(byte_of.get, token)) for token in tokens)


def quantised(values):
    """Blocks of 32 values: a 16-bit scale, then a signed byte each."""
    blocks = values.reshape(-1, 32)
    scales = np.maximum(np.abs(blocks).max(axis=1, keepdims=True) / 127, 1e-20)
    return np.hstack([scales.astype("<f2").view("i1"), np.round(blocks / scales).astype("i1")])


def tensor(name, values):
    for theirs, ours in RENAMES.items():
        name = name.replace(theirs, ours)
    kind = F32 if "positional" in name else {1: F32, 2: Q8, 3: F16}[values.ndim]
    if "conv" in name and name.endswith("bias"):
        values = values[:, None]
    data = quantised(values) if kind == Q8 else values.astype("<f2" if kind == F16 else "<f4")
    return integers(values.ndim, len(name), kind, *reversed(values.shape)) + name.encode() + data.tobytes()


def ggml_model(name="openai/whisper-tiny") -> Path:
    """Downloads and converts the model on first use, and keeps it under build/."""
    path = BIN.parent / "models" / f"ggml-{name.replace('/', '-')}-q8_0.bin"
    if path.exists():
        return path
    from transformers import WhisperModel, WhisperProcessor  # slow to import, and needed only here

    model = WhisperModel.from_pretrained(name)
    processor = WhisperProcessor.from_pretrained(name)
    filters = np.asarray(processor.feature_extractor.mel_filters).T  # [mel, frequency]
    parts = [header(model.config), integers(*filters.shape), filters.astype("<f4").tobytes()]
    parts.append(vocabulary(processor.tokenizer))
    parts += [tensor(key, value.float().numpy()) for key, value in model.state_dict().items()]
    path.parent.mkdir(exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(b"".join(parts))
    return partial.rename(path)
