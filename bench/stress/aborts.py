"""Requests whose sender goes away: in mid-body, in mid-render, in mid-call and in mid-stream."""

import random
import socket
import struct
import time

from demo import Demo
from stress.callers import AiClient, Browser, Script, call_message
from stress.stand_ins import ANSWER


class Aborts:
    def __init__(self, demo: Demo, browser: Browser, pages: list[str]) -> None:
        self.demo, self.browser, self.pages, self.chance = demo, browser, pages, random.Random(0)
        self.script, self.client = Script(demo), AiClient(demo, "mcp")

    def abandon(self, path: str, headers: dict[str, str], within_s: float, body: bytes = b"", sent: float = 1) -> None:
        """Sends that share of the body, waits, and hangs up: half of the time with a reset, as after a crash."""
        headers = headers | {"Host": f"127.0.0.1:{self.demo.server.port}", "Content-Length": str(len(body))}
        lines = [f"{'POST' if body else 'GET'} {path} HTTP/1.1", *(f"{name}: {it}" for name, it in headers.items())]
        with socket.create_connection(("127.0.0.1", self.demo.server.port), timeout=60) as connection:
            connection.sendall("\r\n".join([*lines, "", ""]).encode() + body[: int(len(body) * sent)])
            time.sleep(self.chance.uniform(0, within_s))
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", self.chance.randrange(2), 0))

    def half_sent(self) -> None:
        form = self.browser.headers | {"Content-Type": "multipart/form-data; boundary=b"}
        targets = [("/mcp", self.client.headers), ("/v1/ai/import", self.script.headers)]
        path, headers = self.chance.choice([*targets, (self.browser.url("people/import"), form)])
        self.abandon(path, headers, 0.05, b" " * self.chance.choice([1_000, 100_000, 2_000_000]), sent=0.5)

    def in_mid_render(self) -> None:
        self.abandon(self.chance.choice(self.pages), self.browser.headers, 0.01)

    def in_mid_call(self) -> None:
        self.abandon("/mcp", self.client.headers, 0.05, call_message(ANSWER, {"wait_s": 0.05}))

    def in_mid_stream(self) -> None:
        streams = [("/mcp", self.client.headers), (self.browser.url("audit.jsonl"), self.browser.headers)]
        self.abandon(*self.chance.choice(streams), 1.5)
