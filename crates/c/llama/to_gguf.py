"""Downloads SmolLM2-135M-Instruct, and writes it as a GGUF file with Q8_0 matrices.

    pip install gguf huggingface_hub numpy safetensors
    python to_gguf.py smollm2.gguf

llama.cpp's own converter handles any model, but needs PyTorch and a checkout of llama.cpp.
"""

import argparse
import json
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
Q8_0 = gguf.GGMLQuantizationType.Q8_0


def download(name: str) -> bytes:
    return Path(hf_hub_download(MODEL, name)).read_bytes()


def add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    for add, key in [
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
        (writer.add_bos_token_id, "bos_token_id"),
        (writer.add_eos_token_id, "eos_token_id"),
    ]:
        add(config[key])


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: dict) -> None:
    # In this model the ids have no gaps, and every added token is special and is also in the vocabulary.
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    pieces = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    writer.add_token_list(pieces)
    writer.add_token_types([gguf.TokenType.CONTROL if piece in special else gguf.TokenType.NORMAL for piece in pieces])
    writer.add_token_merges(merges)


def interleave(matrix: np.ndarray, head_size: int) -> np.ndarray:
    """In each head, transformers rotates row i with row i + head_size / 2, and llama.cpp row 2i with row 2i + 1."""
    within_head = np.arange(head_size).reshape(2, -1).T.ravel()
    return matrix.reshape(-1, head_size, matrix.shape[1])[:, within_head].reshape(matrix.shape)


def add_weights(writer: gguf.GGUFWriter, config: dict, checkpoint: bytes) -> None:
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for source, tensor in sorted(safetensors.deserialize(checkpoint), key=lambda named: named[0]):
        name = names[source.removesuffix(".weight")]
        # numpy has no bfloat16, which the checkpoint holds.
        bits = np.frombuffer(tensor["data"], np.uint8).reshape(*tensor["shape"][:-1], -1)
        weights = gguf.dequantize(bits, gguf.GGMLQuantizationType[tensor["dtype"]])
        if name.endswith(("attn_q", "attn_k")):
            weights = interleave(weights, config["hidden_size"] // config["num_attention_heads"])
        if weights.ndim == 1:
            writer.add_tensor(f"{name}.weight", weights)
        else:
            writer.add_tensor(f"{name}.weight", gguf.quantize(weights, Q8_0), raw_dtype=Q8_0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    # An interrupted run must not leave a file that a build takes for finished.
    partial = output.with_name(output.name + ".partial")

    config = json.loads(download("config.json"))
    writer = gguf.GGUFWriter(partial, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, json.loads(download("tokenizer.json")))
    writer.add_chat_template(json.loads(download("tokenizer_config.json"))["chat_template"])
    add_weights(writer, config, download("model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(output)


if __name__ == "__main__":
    main()
