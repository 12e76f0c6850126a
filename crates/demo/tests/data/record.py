"""Writes requests.json: the greedy text that transformers generates under bans and penalties, and in chats.

Run it with Python, PyTorch and transformers. The model is SmolLM2-135M-Instruct (Apache-2.0), in f32.
"""

import json
from pathlib import Path

import torch
import transformers

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
model = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)


def ids(text):
    return tokenizer.encode(text, add_special_tokens=False)


def answer(prompt, request):
    request = {"do_sample": False, "max_new_tokens": 16, **request}
    inputs = torch.tensor([ids(prompt)])
    output = model.generate(inputs, attention_mask=torch.ones_like(inputs), **request)[0, inputs.shape[1] :]
    text = tokenizer.decode(output, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    return {"prompt": prompt, "request": request, "tokens": len(output), "text": text}


def chat(messages):
    inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
    length = inputs["input_ids"].shape[1]
    request = {"do_sample": False, "max_new_tokens": 12, "output_logits": True, "return_dict_in_generate": True}
    output = model.generate(**inputs, **request)
    tokens = output.sequences[0, length:]
    text = tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
    logprobs = [round(row[0].log_softmax(0)[token].item(), 4) for row, token in zip(output.logits, tokens)]
    return {"messages": messages, "prompt_tokens": length, "text": text, "logprobs": logprobs}


CHATS = [
    [{"role": "user", "content": "What is the capital of France?"}],
    [
        {"role": "system", "content": "Répète."},
        {"role": "user", "content": "月"},
        {"role": "assistant", "content": "月"},
        {"role": "user", "content": "🌙🌙"},
    ],
]
CHAT = "<|im_start|>user\nSay yes.<|im_end|>\n<|im_start|>assistant\nYes."
CASES = [
    # The prompt counts for n-grams, for the repetition penalty and for the start of a bad word.
    ("one two three one two three one two", {"no_repeat_ngram_size": 3}),
    ("The cat sat on the mat. The cat sat on the", {"repetition_penalty": 1.5}),
    ("The capital of France is", {"bad_words_ids": [ids(" is Paris"), ids(" the")]}),
    # An end token cannot be a bad word, but `min_new_tokens` holds it back, and does not count the prompt.
    (CHAT, {"bad_words_ids": [ids("<|im_end|>"), ids(" I")]}),
    (CHAT, {"min_new_tokens": 8, "no_repeat_ngram_size": 2, "repetition_penalty": 1.2}),
]

if __name__ == "__main__":
    lines = ",\n".join("    " + json.dumps(answer(*case)) for case in CASES)
    chats = ",\n".join("    " + json.dumps(chat(messages)) for messages in CHATS)
    head = f'  "model": "{MODEL}",\n  "transformers": "{transformers.__version__}",\n'
    body = f'  "cases": [\n{lines}\n  ],\n  "chats": [\n{chats}\n  ]\n'
    Path(__file__).with_name("requests.json").write_text(f"{{\n{head}{body}}}\n")
