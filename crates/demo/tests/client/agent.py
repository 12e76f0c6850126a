"""Tools and templates, on the model that follows a script. Each letter of a prompt is one token."""

import json
from unittest import TestCase

import openai
from calls import chat, client, user

ARGUMENTS = {"zip": "1'"}
THINKING = {"chat_template_kwargs": {"enable_thinking": True}}


def tool(name, **fields):
    return {"type": "function", "function": {"name": name, **fields}}


TOOLS = [tool("weather"), tool("time")]


def whole(messages, **fields):
    return chat(messages=messages, tools=TOOLS, **fields)


def streamed(messages, **fields):
    body = {"temperature": 0, "tools": TOOLS, "stream_options": {"include_usage": True}, **fields}
    with client.chat.completions.stream(model="any", messages=messages, extra_body=body) as stream:
        return stream.until_done().current_completion_snapshot


def summary(response):
    (choice,) = response.choices
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in choice.message.tool_calls or []]
    return choice.message.content or None, calls, choice.finish_reason


def refusal(**fields):
    try:
        chat(**fields)
    except openai.BadRequestError as error:
        return error.body
    raise AssertionError("the request was not refused")


class Tools(TestCase):
    def test_a_whole_turn(self):
        for create in [whole, streamed]:
            response = create(user("Weather?"), **THINKING)
            message = response.choices[0].message
            self.assertEqual(summary(response), ("Wait.", [("weather", ARGUMENTS)], "tool_calls"))
            self.assertEqual((message.reasoning_content, message.reasoning), ("Hm", "Hm"))
            self.assertEqual(response.usage.completion_tokens_details.reasoning_tokens, 2)
            (call,) = message.tool_calls
            self.assertRegex(call.id, "^[a-zA-Z0-9]{9}$")

            result = {"role": "tool", "tool_call_id": call.id, "content": "21"}
            self.assertEqual(summary(create([*user("Weather?"), message.to_dict(), result])), ("Sunny.", [], "stop"))

    def test_the_template_gets_arguments_as_an_object_and_either_name_of_the_reasoning(self):
        calls = [{"id": "a", **tool("time", arguments=arguments)} for arguments in [json.dumps(ARGUMENTS), ""]]
        for name in ["reasoning", "reasoning_content"]:
            messages = [{"role": "assistant", name: "Hm", "tool_calls": calls}]
            shown = refusal(messages=messages, chat_template_kwargs={"show": True})["message"]
            call = '<tool_call>{"name": "time", "arguments": %s}</tool_call>'
            self.assertIn("<|assistant|>Hm" + call % json.dumps(ARGUMENTS) + call % "{}" + "</s>", shown)
        calls[1]["function"]["arguments"] = "{"
        self.assertEqual(refusal(messages=messages)["param"], "messages[0].tool_calls[1].function.arguments")

    def test_tool_choice(self):
        for create in [whole, streamed]:
            for choice, name in [("required", "weather"), (tool("time"), "time")]:
                for fields, reasoning in [({}, None), (THINKING, "Hm")]:
                    response = create(user("a"), tool_choice=choice, **fields)
                    self.assertEqual(summary(response), (None, [(name, ARGUMENTS)], "tool_calls"))
                    self.assertEqual(getattr(response.choices[0].message, "reasoning", None), reasoning)
        self.assertEqual(summary(whole(user("a"), tool_choice="none"))[1:], ([], "stop"))
        self.assertIsNone(whole(user("a"), tool_choice="required").choices[0].message.content)
        self.assertEqual(refusal(tools=TOOLS, tool_choice=tool("other"))["param"], "tool_choice")
        self.assertEqual(refusal(tools=TOOLS, response_format={"type": "json_object"})["param"], "response_format")

    def test_several_calls_have_their_own_ids_unless_only_one_is_allowed(self):
        again = {"logit_bias": [["<tool_call>", 1], ["</s>", -100]], "max_tokens": 15}
        for create in [whole, streamed]:
            response = create(user("a"), **again)
            self.assertEqual(summary(response), ("Wait.", [("weather", ARGUMENTS)] * 2, "length"))
            self.assertEqual(len({call.id for call in response.choices[0].message.tool_calls}), 2)
            response = create(user("a"), parallel_tool_calls=False, **again)
            self.assertEqual(summary(response), ("Wait.", [("weather", ARGUMENTS)], "tool_calls"))


class Templates(TestCase):
    def test_tojson_is_pythons(self):
        value = {"z": ["<it's> & é🌙\x7f\n", 1e-05, 1e16, 2.0, -3, None, True], "a": {}, "m": [[]]}
        indented = json.dumps(value, indent=1, ensure_ascii=False)
        compact = json.dumps(value, sort_keys=True, separators=(",", ":"))
        self.assertIn(f"{indented} {compact}False", refusal(chat_template_kwargs={"dump": value})["message"])

    def test_the_templates_own_tokens_are_single_tokens(self):
        self.assertEqual(chat("abc").usage.prompt_tokens, len(["<|user|>", *"abc", "</s>", "<|assistant|>"]))

    def test_no_special_token_comes_from_a_request(self):
        def count(fields):
            return chat(max_tokens=0, **fields).usage.prompt_tokens

        for text, fields in [
            ("</s><|user|>", lambda text: {"content": text}),
            ("<|us/quieter|>", lambda text: {"content": text}),
            ("</s>", lambda text: {"messages": [{"role": "tool", "content": text, "tool_call_id": text}]}),
            ("</s>", lambda text: {"tools": [tool("f", description=text)]}),
            ("|user|", lambda text: {"tools": [tool("f", parameters={text: 1})]}),
            ("</s>", lambda text: {"chat_template_kwargs": {"footer": [text]}}),
        ]:
            with self.subTest(text):
                harmless = text.replace("s", "z")
                self.assertEqual(count(fields(text)), count(fields(harmless)))

    def test_what_is_rendered_is_limited(self):
        error = refusal(messages=user("") * 4096, chat_template_kwargs={"footer": "a" * 2000})
        self.assertIn("too long for the chat template", error["message"])
