"""Invalid requests, on the tiny model."""

import json
from unittest import TestCase

import openai
from calls import TEXT, chat, complete, connect, fetch, user

NO_TOKEN = {"allowed_token_ids": [7], "response_format": {"type": "json_object"}}


def schema(schema):
    return {"type": "json_schema", "json_schema": {"name": "any", "schema": schema}}


class Refusals(TestCase):
    def tearDown(self):
        self.assertEqual(chat().choices[0].message.content, TEXT)

    def refused(self, call, param, **fields):
        with self.subTest(f"{fields!s:.200}"), self.assertRaises(openai.BadRequestError) as caught:
            call(**fields)
        error = caught.exception
        with self.subTest(f"{fields!s:.200}"):
            self.assertEqual((error.param, error.type), (param, "invalid_request_error"), error.body)
            self.assertRegex(error.body["message"], r"(?s)^.{10,500}$")

    def test_a_bad_field_is_named_as_the_client_wrote_it(self):
        for name, values in {
            "temperature": [-1, "hot", "x" * 100_000],
            "top_p": [1.5],
            "repeat_penalty": [0],
            "seed": [0.5],
            "mirostat": [2],
            "logit_bias": [{"16": 1}, [1]],
            "stop_token_ids": [[16]],
            "allowed_token_ids": [[16]],
            "bad_words_ids": [[[]], [[1, 16]]],
            "top_logprobs": [21, -1],
            "logprobs": ["yes"],
            "max_tokens": [-2, 1.5, "9"],
            "max_completion_tokens": [-2],
            "stop": ["", [1], {}],
            "n": [0, 129, 2**63, -1, "x" * 100_000],
            "stream_options": [True],
            "messages": [[], None, "a", user("z"), user("a" * 600), user("") * 4096 + user("a")],
            "response_format": ["json", {"type": "json_schema"}, schema({"type": "moon"}), schema({"$ref": "#/none"})],
            "tools": [[{"type": "function"}]],
            "guided_json": [{"type": "object"}],
            "echo": [True],
            "best_of": [2],
            "truncate_prompt_tokens": [5, -1],
            "add_special_tokens": [True],
            "use_beam_search": [True],
            "tool_choice": ["required", {"type": "function", "function": {"name": "f"}}, "any"],
            "chat_template_kwargs": [{name: "a"} for name in ["eos_token", "pad_token", "messages", "tools", "range"]],
        }.items():
            for value in values:
                self.refused(chat, name, **{name: value})
        self.refused(complete, "logprobs", logprobs=21)
        self.refused(chat, "chat_template_kwargs", chat_template_kwargs={"note": "a" * 2**14})
        patterns = {"patternProperties": {f"^{number}a$": {} for number in range(3)}}
        names = [str(number) for number in range(1001)]
        for large in [{"anyOf": [patterns, patterns]}, {"properties": dict.fromkeys(names, {})}, {"required": names}]:
            self.refused(chat, "response_format", response_format=schema(large))
        self.refused(chat, "top_p", top_p=2, stream=True)
        self.refused(chat, "response_format.type", response_format={"type": "xml"})

    def test_a_bad_message_is_named_by_its_place(self):
        for message, param in [
            ("a", ""),
            ({"content": "a"}, ""),
            ({"role": "user"}, ""),
            ({"role": "robot", "content": "a"}, ".role"),
            ({"role": "user", "content": 1}, ".content"),
            ({"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}, ".content"),
        ]:
            self.refused(chat, "messages[1]" + param, messages=user("a") + [message])

    def test_a_bad_prompt_is_refused(self):
        for prompt in [None, "", [], [[]], 1, [-1], [16], ["a", ""], "a" * 600, [9] * 600, ["a"] * 129]:
            self.refused(complete, "prompt", prompt=prompt)
        self.refused(complete, "n", prompt=["a", "a"], n=65)

    def test_a_huge_prompt_is_refused_on_its_start(self):
        with self.assertRaisesRegex(openai.BadRequestError, "prompt has far more tokens"):
            complete(prompt="a" * 1_000_000)
        self.refused(complete, "echo", echo=True, logprobs=1)

    def test_a_deep_schema_is_followed_and_one_over_the_limit_is_refused(self):
        def nested(depth):
            levels = [{"properties": {"a": {"$ref": f"#/levels/{level + 1}"}}} for level in range(depth)]
            return schema({"$ref": "#/levels/0", "levels": levels + [{}]})

        self.assertEqual(chat("}", response_format=nested(700), max_tokens=1).choices[0].message.content, '"')
        self.refused(chat, "response_format", response_format=nested(800))

    def test_leaving_no_token_is_a_400_or_an_error_in_the_stream(self):
        with self.assertRaisesRegex(openai.BadRequestError, "no token is left"):
            chat(**NO_TOKEN)
        with self.assertRaisesRegex(openai.APIError, "no token is left"):
            list(chat(stream=True, **NO_TOKEN))

    def test_every_other_error_has_the_same_shape(self):
        bodies = [b"", b"[]", b"{'prompt': 'a'}", b'{"prompt": "\xff"}', b"[" * 100_000]
        cases = [("POST", "/v1/completions", body, 400) for body in bodies]
        for *request, expected in cases + [("GET", "/v1/completions", None, 405), ("POST", "/v1/files", None, 404)]:
            status, text = fetch(*request)
            self.assertEqual((status, set(json.loads(text)["error"])), (expected, {"message", "type", "param", "code"}))

    def test_a_body_over_the_limit_is_refused_without_waiting_for_its_end(self):
        chunk = b"%x\r\n%s" % (2**20 + 1, b" " * (2**20 + 1))
        for header, sent in [(("Content-Length", 2**20 + 1), b""), (("Transfer-Encoding", "chunked"), chunk)]:
            connection = connect()
            connection.putrequest("POST", "/v1/completions")
            connection.putheader(*header)
            connection.endheaders(sent)
            response = connection.getresponse()
            self.assertEqual(response.status, 413)
            self.assertIn("1048576 bytes", json.load(response)["error"]["message"])
            connection.close()
        self.assertEqual(fetch("POST", "/v1/completions", '{"prompt": "a"}'.ljust(2**20))[0], 200)
