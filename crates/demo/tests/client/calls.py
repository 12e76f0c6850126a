"""Calls to the server at OPENAI_BASE_URL, which `tests/demo/live/serve.rs` starts.

On its tiny model, the prompt `a` gives TEXT in five tokens and then the end token. The prompt `1` gives
`<think>m</think>a` first. The likeliest token has a logit of 4, and the 15 others have 0.
"""

import http.client
import json
import time

import openai

TEXT = " b 🌙\n"
END = 15
ENDLESS = {"n": 128, "ignore_eos": True}

client = openai.OpenAI(api_key="any", max_retries=0, http_client=openai.DefaultHttpxClient(trust_env=False))


def user(content):
    return [{"role": "user", "content": content}]


def chat(content="a", stream=False, **fields):
    """Greedy, unless `fields` has a temperature. They go into the body as they are, so they may be invalid."""
    body = {"temperature": 0, **fields}
    return client.chat.completions.create(model="any", messages=user(content), stream=stream, extra_body=body)


def complete(prompt="a", stream=False, **fields):
    return client.completions.create(model="any", prompt=prompt, stream=stream, extra_body={"temperature": 0, **fields})


def connect():
    """A plain HTTP connection, for what the client would not send."""
    return http.client.HTTPConnection(client.base_url.host, client.base_url.port, timeout=300)


def start(**fields):
    """Sends a request that is endless unless `fields` has a limit, and reads nothing."""
    connection = connect()
    connection.request("POST", "/v1/chat/completions", json.dumps({"messages": user("a"), **ENDLESS, **fields}))
    return connection


def fetch(method, path, body=None):
    connection = connect()
    connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body)
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    return response.status, text


def metric(name):
    lines = fetch("GET", "/metrics")[1].splitlines()
    return float(dict(line.split() for line in lines if not line.startswith("#"))["inferkit_" + name])


def wait_for_open_requests(count):
    deadline = time.monotonic() + 300
    while (found := metric("open_requests")) != count:
        assert time.monotonic() < deadline, f"{found} requests are open, not {count}"
        time.sleep(0.02)
