"""Clients that stall, and shutting down. Each class needs a server of its own, with a long context."""

import http.client
import json
import os
import signal
import socket
import time
from pathlib import Path
from unittest import TestCase, skipUnless

from calls import chat, connect, fetch, start, user, wait_for_open_requests

SERVER = int(os.environ["SERVER_PID"])
# About 1 KB of JSON a token.
LARGE = {"logprobs": True, "top_logprobs": 16, "ignore_eos": True}


def post(header, body):
    connection = connect()
    connection.putrequest("POST", "/v1/chat/completions")
    connection.putheader(*header)
    connection.endheaders(body)
    return connection


def peak_bytes():
    return 1024 * int(Path(f"/proc/{SERVER}/status").read_text().split("VmHWM:")[1].split()[0])


class Stalls(TestCase):
    """The timeout is one second."""

    def test_an_unfinished_body_takes_a_place_until_it_times_out(self):
        connection = post(("Content-Length", 9), b"{")
        wait_for_open_requests(1)
        self.assertEqual(connection.getresponse().status, 408)
        wait_for_open_requests(0)

    def test_a_broken_body_is_a_400(self):
        self.assertEqual(post(("Transfer-Encoding", "chunked"), b"zz\r\n").getresponse().status, 400)

    def test_unfinished_headers_time_out(self):
        connection = connect()
        connection.send(b"POST /v1/completions HTTP/1.1\r\n")
        self.assertEqual(connection.sock.recv(1), b"")

    def test_a_stream_that_is_never_read_ends(self):
        connection = connect()
        connection.sock = socket.socket()
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        connection.sock.connect((connection.host, connection.port))
        body = {"messages": user("a"), "stream": True, "n": 128, "max_tokens": 200, **LARGE}
        connection.request("POST", "/v1/chat/completions", json.dumps(body))
        wait_for_open_requests(1)
        wait_for_open_requests(0)

    @skipUnless(Path("/proc").is_dir(), "it reads the server's peak memory from /proc")
    def test_a_whole_reply_takes_a_few_times_its_size_in_memory(self):
        chat(max_tokens=16, **LARGE)
        before = peak_bytes()
        _, text = fetch("POST", "/v1/chat/completions", {"messages": user("a"), "n": 128, "max_tokens": 16, **LARGE})
        self.assertLess(peak_bytes() - before, 8 * len(text))


def terminate():
    """Returns once the server takes no more connections."""
    os.kill(SERVER, signal.SIGTERM)
    while True:
        try:
            fetch("GET", "/health")
        except ConnectionError:
            return
        time.sleep(0.02)


class Finishing(TestCase):
    def test_a_request_that_has_begun_is_answered(self):
        body = json.dumps({"messages": user("a"), "temperature": 0}).encode()
        connection = post(("Content-Length", len(body)), body[:-1])
        wait_for_open_requests(1)
        terminate()
        connection.send(body[-1:])
        self.assertEqual(json.load(connection.getresponse())["choices"][0]["finish_reason"], "stop")


class Endless(TestCase):
    def test_a_reply_that_outlasts_the_timeout_is_cut(self):
        response = start(stream=True).getresponse()
        terminate()
        self.assertRaises((http.client.IncompleteRead, ConnectionError), response.read)
