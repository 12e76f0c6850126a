"""Requests that would run for hours, on the tiny model with a long context."""

from unittest import TestCase

import openai
from calls import ENDLESS, TEXT, chat, metric, start, user, wait_for_open_requests


class Load(TestCase):
    def tearDown(self):
        wait_for_open_requests(0)
        tokens = metric("generated_tokens_total")
        self.assertEqual(chat().choices[0].message.content, TEXT)
        self.assertEqual(metric("generated_tokens_total"), tokens + 6)

    def test_a_long_reply_does_not_hold_up_a_short_one_and_stops_when_its_client_leaves(self):
        with chat(stream=True, **ENDLESS) as stream:
            next(stream)
            self.assertEqual(chat().choices[0].message.content, TEXT)

    def test_a_client_that_gives_up_on_a_whole_reply_is_noticed(self):
        for content in ["a", "a" * 99_000]:
            connection = start(messages=user(content))
            wait_for_open_requests(1)
            connection.close()
            wait_for_open_requests(0)

    def test_a_client_that_sends_a_stray_line_and_leaves_is_noticed(self):
        connection = start()
        wait_for_open_requests(1)
        connection.sock.sendall(b"stray\r\n")
        connection.close()

    def test_a_full_queue_refuses_at_once_and_a_client_that_leaves_it_makes_room(self):
        running = [chat(stream=True, **ENDLESS) for _ in range(4)]
        for stream in running:
            next(stream)
        waiting = [start(stream=number % 2 == 0) for number in range(60)]
        wait_for_open_requests(64)
        with self.assertRaisesRegex(openai.RateLimitError, "64 requests"):
            chat()
        for connection in waiting:
            connection.close()
        wait_for_open_requests(4)
        for stream in running:
            stream.close()
