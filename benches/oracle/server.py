"""Writes ../data/llama_server.json and .f32: the tokens that a real llama-server leaves for each of server_cases.py."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np

from server_cases import BODIES, PROMPTS

HERE = Path(__file__).resolve().parent
PREFIX = Path(os.environ["LLAMA_CPP_LIB"]).parent.parent
# What `llama_vocab_is_eog` gives for SmolLM2.
END_TOKENS = [0, 2, 4]
MOST = 1000


class Server:
    def __init__(self, model):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        flags = f"--host 127.0.0.1 --port {self.port} -t 1 -np 1 -fa off -c 512 --log-disable".split()
        self.process = subprocess.Popen([PREFIX / "bin/llama-server", "-m", model, *flags])

    def post(self, path, body):
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}", json.dumps(body).encode())
        return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))

    def wait(self):
        while self.process.poll() is None:
            try:
                return self.tokenize("")
            except OSError:
                time.sleep(0.5)
        sys.exit("llama-server did not start")

    def tokenize(self, text):
        return self.post("/tokenize", {"content": text, "with_pieces": True})["tokens"]

    def first_token(self, prompt, body):
        """The first token's entry. One that ends inside a character has none, so other seeds are tried."""
        for seed in range(20):
            fixed = {"prompt": prompt, "n_predict": 1, "cache_prompt": False, "seed": seed}
            if entries := self.post("/completion", {**body, **fixed}).get("completion_probabilities"):
                return entries[0]
        sys.exit(f"no token for {body}")

    def distribution(self, prompt, body):
        """Each survivor's probability. A reply shows one of XTC's outcomes, so both are asked for and mixed."""
        chance, mixture = body.get("xtc_probability", 0), {}
        for fires, share in [(0, 1 - chance), (1, chance)]:
            if share > 0:
                shown = {"xtc_probability": fires, "n_probs": MOST, "post_sampling_probs": True}
                survivors = self.first_token(prompt, {**body, **shown})["top_probs"]
                assert len(survivors) < MOST, f"{body} leaves too many tokens to list"
                for entry in (entry for entry in survivors if entry["prob"] > 0):
                    mixture[entry["id"]] = mixture.get(entry["id"], 0) + share * entry["prob"]
        return mixture


def row(program, model, server, prompt):
    """The server neither takes logits nor gives them, so they come from its library, and are checked against it."""
    output = subprocess.run([program, model, *map(str, prompt)], check=True, capture_output=True).stdout
    logits = np.frombuffer(output, "<f4")
    total = np.logaddexp.reduce(logits.astype(np.float64))
    for entry in server.first_token(prompt, {"n_probs": 20})["top_logprobs"]:
        assert abs(logits[entry["id"]] - total - entry["logprob"]) < 1e-3, "the library's row is not the server's"
    return output


def answer(server, prompt, body):
    """`None` if moving the thresholds by 0.1% changes the survivors."""
    survivors = server.distribution(prompt, body)
    names = ["top_p", "min_p", "typical_p", "top_n_sigma", "xtc_threshold"]
    thresholds = [name for name in names if body.get(name, 1) != 1]
    for by in [0.999, 1.001] if thresholds else []:
        if server.distribution(prompt, body | {name: body[name] * by for name in thresholds}).keys() != survivors.keys():
            return None
    best = sorted(survivors.items(), key=lambda item: -item[1])[:6]
    return {"survivors": len(survivors), "index_sum": sum(survivors), "best": [[t, float(f"{p:.6g}")] for t, p in best]}


def record(program, model, server):
    prompts = [server.tokenize(text) for text in PROMPTS]
    biases = (body.get("logit_bias", []) for body in BODIES)
    keys = (key for bias in biases for key in dict(bias))
    data = {
        "end_tokens": END_TOKENS,
        "prompts": [[token["id"] for token in prompt] for prompt in prompts],
        "pieces": {token["id"]: token["piece"] for prompt in prompts for token in prompt},
        "encoded": {key: [token["id"] for token in server.tokenize(key)] for key in keys if isinstance(key, str)},
        "cases": [],
    }
    rows = b"".join(row(program, model, server, prompt) for prompt in data["prompts"])
    for index, prompt in enumerate(data["prompts"]):
        for body in BODIES:
            if found := answer(server, prompt, body):
                data["cases"].append({"row": index, "body": body, **found})
            else:
                print(f"left out, as rounding could decide it: row {index}, {body}", file=sys.stderr)
    (HERE.parent / "data/llama_server.f32").write_bytes(rows)
    text = json.dumps(data, separators=(",", ":")).replace('{"row"', '\n{"row"')
    (HERE.parent / "data/llama_server.json").write_text(text + "\n")


def main(model):
    with tempfile.TemporaryDirectory() as folder:
        program, libraries = Path(folder) / "row", PREFIX / "lib"
        link = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lllama", "-lggml"]
        subprocess.run(["cc", HERE / "row.c", f"-I{PREFIX}/include", "-o", program, *link], check=True)
        server = Server(model)
        try:
            server.wait()
            record(program, model, server)
        finally:
            server.process.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
