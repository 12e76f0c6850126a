"""Writes a tiny GGUF file for test.sh, with what SmolLM2 lacks: reasoning, tool calls, an unknown token and defaults.

Its layer does nothing, so a token's logits depend only on the token before it.
"""

import sys

import gguf
import numpy as np
from gguf import TokenType

CALL = '{"name":"look","arguments":{}}'
# Each is the likeliest token after the one before it. The first follows any byte, and so any prompt.
SCRIPT = [
    ("<think>", TokenType.USER_DEFINED),
    ("Hmm", TokenType.NORMAL),
    ("</think>", TokenType.USER_DEFINED),
    ("Hi", TokenType.NORMAL),
    ("<unk>", TokenType.UNKNOWN),
    ("<tool_call>", TokenType.USER_DEFINED),
    (CALL, TokenType.NORMAL),
    ("</tool_call>", TokenType.USER_DEFINED),
    ("</s>", TokenType.CONTROL),
]
TOKENS = SCRIPT + [(f"<0x{byte:02X}>", TokenType.BYTE) for byte in range(256)]
TEMPLATE = """{% for m in messages %}<|im_start|>{{ m.role }}
{% if m.thought %}<think>{{ m.thought }}</think>{% endif %}{{ m.content }}
{% for c in m.tool_calls %}<tool_call>
{"name": "{{ c.name }}", "arguments": {{ c.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}"""
WIDTH = 32

writer = gguf.GGUFWriter(sys.argv[1], "llama")
writer.add_context_length(256)
writer.add_block_count(1)
writer.add_embedding_length(WIDTH)
writer.add_feed_forward_length(WIDTH)
writer.add_head_count(1)
writer.add_layer_norm_rms_eps(1e-6)
writer.add_tokenizer_model("llama")
writer.add_token_list([text for text, _ in TOKENS])
writer.add_token_types([kind for _, kind in TOKENS])
writer.add_add_bos_token(False)
writer.add_unk_token_id(4)
writer.add_eos_token_id(8)
writer.add_chat_template(TEMPLATE)
# The script's token barely leads, so the text is the script only if these act. In llama.cpp's own order, XTC
# would remove that token.
writer.add_string("general.sampling.sequence", "temp;xtc")
writer.add_float32("general.sampling.temp", 0)
writer.add_float32("general.sampling.xtc_probability", 1)
writer.add_float32("general.sampling.xtc_threshold", 0.001)

states = np.eye(WIDTH, dtype=np.float32)
writer.add_tensor("token_embd.weight", states[list(range(1, len(SCRIPT) + 1)) + [0] * 256])
writer.add_tensor("output.weight", 0.01 * states[list(range(len(SCRIPT))) + [WIDTH - 1] * 256])
for name in ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"]:
    writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
for name in ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]:
    writer.add_tensor(f"blk.0.{name}.weight", 0 * states)
writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
