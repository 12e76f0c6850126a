"""Valid requests, on the tiny model."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from typing import Literal
from unittest import TestCase

import openai
import pydantic
from calls import END, TEXT, chat, client, complete, fetch, metric, user
from openai.types.chat import ChatCompletion, ChatCompletionChunk

BEST, OTHER = (logit - math.log(math.exp(4) + 15) for logit in (4, 0))
THINKING = {"chat_template_kwargs": {"enable_thinking": True}}


class One(pydantic.BaseModel):
    m: Literal[1]


class Nested(pydantic.BaseModel):
    a: One


def summary(response):
    (choice,) = response.choices
    return getattr(choice.message, "reasoning_content", None), choice.message.content, choice.finish_reason


class Chat(TestCase):
    def test_a_whole_reply_has_every_field_of_the_clients_type(self):
        response = ChatCompletion.model_validate(chat("aaa").to_dict())
        self.assertEqual(summary(response), (None, TEXT, "stop"))
        details = {"completion_tokens_details": {"reasoning_tokens": 0}}
        usage = {"prompt_tokens": 3, "completion_tokens": 6, "total_tokens": 9, **details}
        self.assertEqual(response.usage.to_dict(), usage)
        self.assertEqual(response.model, client.models.list().data[0].id)
        self.assertEqual(client.models.retrieve(response.model).id, response.model)
        self.assertIsNone(response.choices[0].logprobs)

    def test_a_stream_has_whole_characters_and_ends_with_the_usage(self):
        stream = chat(stream=True, stream_options={"include_usage": True})
        *chunks, last = [ChatCompletionChunk.model_validate(chunk.to_dict()) for chunk in stream]
        choices = [chunk.choices[0] for chunk in chunks]
        self.assertEqual([choice.delta.content for choice in choices], ["", " b", " ", "", "🌙", "\n", ""])
        self.assertEqual([choice.delta.role for choice in choices], ["assistant"] + [None] * 6)
        self.assertEqual([choice.finish_reason for choice in choices], [None] * 6 + ["stop"])
        self.assertEqual((last.choices, last.usage.completion_tokens, last.id), ([], 6, chunks[0].id))

    def test_a_plain_client_needs_no_model_or_content_type_and_gets_done(self):
        status, text = fetch("POST", "/v1/chat/completions", {"messages": user("a"), "stream": True, "max_tokens": 1})
        self.assertEqual((status, text.count("data: ")), (200, 3))
        self.assertTrue(text.endswith("}\n\ndata: [DONE]\n\n"))
        self.assertEqual(fetch("GET", "/health")[0], 200)

    def test_a_stream_adds_up_to_the_whole_reply(self):
        request = {"model": "any", "messages": user("a"), "n": 8, "seed": 3, "logprobs": True, "top_logprobs": 2}
        with client.chat.completions.stream(**request) as stream:
            streamed = stream.until_done().current_completion_snapshot
        replies = [
            [(it.index, it.message.content, it.finish_reason, it.logprobs.content) for it in response.choices]
            for response in (streamed, client.chat.completions.create(**request))
        ]
        self.assertEqual(*replies)
        self.assertGreater(len({content for _, content, _, _ in replies[0]}), 1)

    def test_seeded_clients_at_the_same_time_get_what_they_get_alone(self):
        def texts(seed):
            response = chat(temperature=2, seed=seed, n=2, max_tokens=20, ignore_eos=True)
            return tuple(choice.message.to_json() for choice in response.choices)

        alone = [texts(seed) for seed in range(12)]
        with ThreadPoolExecutor(12) as pool:
            self.assertEqual(list(pool.map(texts, range(12))), alone)
        self.assertEqual(len(set(alone)), 12)

    def test_log_probabilities_have_the_bytes_of_the_text(self):
        entries = chat(logprobs=True, top_logprobs=2).choices[0].logprobs.content
        self.assertEqual(bytes(byte for entry in entries for byte in entry.bytes), TEXT.encode())
        self.assertEqual([entry.token for entry in entries[:3]], [" b", r"bytes: \xf0\x9f", r"bytes:\x8c"])
        for entry in entries:
            best, other = entry.top_logprobs
            self.assertEqual((best.bytes, best.logprob), (entry.bytes, entry.logprob))
            self.assertAlmostEqual(best.logprob, BEST, 3)
            self.assertAlmostEqual(other.logprob, OTHER, 3)

    def test_log_probabilities_come_with_their_text_and_end_at_a_stop(self):
        chunks = chat(stream=True, logprobs=True, stop="\n")
        self.assertEqual([len(chunk.choices[0].logprobs.content) for chunk in chunks], [0, 1, 0, 0, 3, 0])

    def test_a_reply_ends_where_the_request_says(self):
        for fields, text, reason in [
            ({"stop": "🌙"}, " b ", "stop"),
            ({"stop": ["x", "b "]}, " ", "stop"),
            ({"stop": [], "tools": [], "n": None, "stream_options": None}, TEXT, "stop"),
            ({"tool_choice": "auto", "best_of": 1, "add_special_tokens": False}, TEXT, "stop"),
            ({f"x{number}": 0 for number in range(80_000)}, TEXT, "stop"),
            ({"max_tokens": 0}, "", "length"),
            ({"stop": "b", "min_tokens": 2}, TEXT, "stop"),
            ({"stop": "</s>", "ignore_eos": True}, TEXT, "stop"),
            ({"stop_token_ids": [11]}, " b", "stop"),
            ({"stop": " b!", "max_tokens": 1}, " b", "length"),
            ({"max_tokens": 9, "max_completion_tokens": 2}, " b \ufffd", "length"),
            ({"max_tokens": 2**40}, TEXT, "stop"),
            ({"allowed_token_ids": [7], "max_tokens": 3}, "mmm", "length"),
            ({"logit_bias": {str(END): 100}}, "", "stop"),
        ]:
            with self.subTest(f"{fields!s:.200}"):
                self.assertEqual(summary(chat(**fields)), (None, text, reason))
        self.assertEqual(summary(chat("a" * 599)), (None, " b", "length"))

    def test_reasoning_is_split_off_and_stops_do_not_apply_to_it(self):
        self.assertEqual(summary(chat("1", stop=["m", "think"])), ("m", "a" + TEXT, "stop"))
        self.assertEqual(summary(chat(**THINKING)), ("m", "a" + TEXT, "stop"))
        self.assertEqual(summary(chat(**THINKING, max_tokens=1)), ("m", "", "length"))
        deltas = [chunk.choices[0].delta for chunk in chat("1", stream=True)]
        self.assertEqual("".join(getattr(delta, "reasoning_content", "") for delta in deltas), "m")

    def test_the_template_is_given_what_transformers_gives_it(self):
        messages = [
            {"role": "developer", "content": " <b> & {{ 1 }} "},
            {"role": "user", "name": "Al", "content": [{"type": "text", "text": text} for text in "xy"]},
            {"role": "assistant", "content": None},
            {"role": "assistant", "content": [{"type": "refusal", "refusal": "No."}]},
            {"role": "assistant", "content": "Yes.", "refusal": ""},
        ]
        with self.assertRaises(openai.BadRequestError) as caught:
            chat(messages=messages, chat_template_kwargs={"show": True})
        shown = "<s>SYSTEM : <b> & {{ 1 }}</s>\n<s>USER Al: x\ny</s>\n<s>ASSISTANT : </s>\n"
        shown += "<s>ASSISTANT : No.</s>\n<s>ASSISTANT : Yes.</s>\nTrue 4"
        self.assertIn(shown, caught.exception.body["message"])

    def test_samplers_may_have_the_penalties_anywhere(self):
        self.assertEqual(summary(chat("aaa", samplers=["temperature", "penalties"])), (None, TEXT, "stop"))

    def test_the_templates_token_is_found_even_where_the_tokenizer_would_not_look_for_it(self):
        self.assertEqual(chat(messages=user("m") + user("a")).usage.prompt_tokens, 3)

    def test_tools_choose_the_template_named_tool_use(self):
        tools = [{"type": "function", "function": {"name": "f"}}]
        self.assertEqual(summary(chat(tools=tools, tool_choice="none")), ("m", "a" + TEXT, "stop"))

    def test_metrics_count_each_request_and_its_tokens(self):
        names = ["requests_total", "generated_tokens_total", 'time_to_first_token_seconds_bucket{le="+Inf"}']
        before = [metric(name) for name in names]
        chat(n=2)
        self.assertEqual([metric(name) - count for name, count in zip(names, before)], [1, 12, 1])


class Grammar(TestCase):
    def test_the_client_parses_every_choice(self):
        response = client.chat.completions.parse(model="any", messages=user("1"), n=3, response_format=Nested)
        self.assertEqual([choice.message.parsed for choice in response.choices], [Nested(a=One(m=1))] * 3)

    def test_a_grammar_ends_the_reply_and_starts_after_the_reasoning(self):
        schema = {"const": {"a": 1}}
        for fields, reasoning in [
            ({"min_tokens": 99}, None),
            ({"ignore_eos": True}, None),
            ({"stop": "a", "stop_token_ids": [2]}, None),
            (THINKING, "m"),
            ({**THINKING, "logit_bias": {str(END): 100}}, "m"),
        ]:
            response = chat(response_format={"type": "json_schema", "json_schema": {"schema": schema}}, **fields)
            self.assertEqual(summary(response), (reasoning, '{"a": 1}', "stop"))

    def test_a_tag_inside_the_json_is_text(self):
        response = chat(response_format={"type": "json_schema", "json_schema": {"schema": {"const": "<think>m"}}})
        self.assertEqual(summary(response), (None, '"<think>m"', "stop"))

    def test_json_mode_gives_an_object(self):
        self.assertEqual(json.loads(summary(chat(response_format={"type": "json_object"}))[1]), {})
        self.assertEqual(summary(chat(response_format={"type": "json_schema", "json_schema": {"name": "a"}}))[1], "{}")
        self.assertEqual(summary(chat(response_format={"type": "text"}))[1], TEXT)


class Completions(TestCase):
    def test_a_prompt_is_text_or_tokens_or_a_list_of_either(self):
        for prompt, texts in [("a", [TEXT]), ([9], [TEXT]), (["a", "m"], [TEXT, "</think>a" + TEXT]), ([[13]], ["\n"])]:
            choices = complete(prompt, n=2).choices
            self.assertEqual([(it.index, it.text) for it in choices], list(enumerate(t for t in texts for _ in "12")))
        self.assertEqual(complete(["a", "aa"], n=2).usage.prompt_tokens, 3)

    def test_the_text_is_not_split_at_tags_and_may_echo_the_prompt(self):
        self.assertEqual(complete("1").choices[0].text, "<think>m</think>a" + TEXT)
        self.assertEqual("".join(it.choices[0].text for it in complete([7, 9], stream=True, echo=True)), "ma" + TEXT)

    def test_equal_prompts_are_sampled_independently(self):
        choices = complete(["a"] * 3, temperature=9, ignore_eos=True, max_tokens=30).choices
        self.assertEqual(len({choice.text for choice in choices}), 3)

    def test_the_default_is_16_tokens(self):
        response = complete(ignore_eos=True)
        self.assertEqual((response.usage.completion_tokens, response.choices[0].finish_reason), (16, "length"))

    def test_log_probabilities_have_offsets_in_characters(self):
        logprobs = complete(logprobs=0).choices[0].logprobs
        self.assertEqual(logprobs.text_offset, [0, 2, 4, 4, 4])
        self.assertEqual(logprobs.top_logprobs, [dict([it]) for it in zip(logprobs.tokens, logprobs.token_logprobs)])
        self.assertEqual([len(top) for top in complete(logprobs=16).choices[0].logprobs.top_logprobs], [16] * 5)
