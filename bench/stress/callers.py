"""An AI client, a script and a browser. Each request has its own connection, so threads can share a caller."""

import html
import http.client
import json
import re
import sqlite3
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from demo import Demo
from load import Session
from web import Client, Failure, Form, Page, Reply

JSON = {"Content-Type": "application/json"}
PATIENCE_S = 90


@dataclass
class Answer:
    is_accepted: bool
    status: int
    """0 if the connection broke."""
    text: str
    seconds: float

    @property
    def is_refusal(self) -> bool:
        return not self.is_accepted and 0 < self.status < 500

    def required(self) -> "Answer":
        if not self.is_accepted:
            raise Failure(f"a request was answered with {self}")
        return self

    def __str__(self) -> str:
        return f"{self.status} {' '.join(self.text[:1000].split())[:200]}"


def main_text(markup: str) -> str:
    """With what its read-only fields hold."""
    tag = r'<input(?=[^>]* readonly)[^>]* value="([^"]*)"[^>]*>|<[^>]*>'
    return html.unescape(re.sub(tag, r" \1 ", markup[max(markup.find("<main"), 0) :]))


def ask(client: Client, request: Callable[[Client], Reply]) -> Answer:
    began = time.perf_counter()
    client.connection.timeout = PATIENCE_S
    with closing(client.connection):
        try:
            reply = request(client)
        except (OSError, http.client.HTTPException) as cause:
            return Answer(False, 0, repr(cause), time.perf_counter() - began)
    text = reply.body.decode()
    text = main_text(text) if reply.headers.get_content_type() == "text/html" else text
    return Answer(reply.status < 400, reply.status, text, reply.seconds)


def call_message(tool: str, arguments: Mapping[str, object]) -> bytes:
    message = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return json.dumps(message, separators=(",", ":")).encode()


class AiClient(Session):
    def __init__(self, demo: Demo, endpoint: str, agent: str | None = None, token: str | None = None) -> None:
        super().__init__(demo.server, f"/{endpoint}", demo.facts["tokens"][token or endpoint])
        if agent:
            self.call("select_agent", name=agent).required()

    def call(self, tool: str, /, **arguments: object) -> Answer:
        return self.post(call_message(tool, arguments))

    def list_tools(self) -> Answer:
        return self.post(b'{"jsonrpc":"2.0","id":2,"method":"tools/list"}')

    def post(self, message: bytes) -> Answer:
        answer = ask(Client(self.server.port), lambda client: client.send(self.path, message, self.headers))
        answer.is_accepted &= '"result":' in answer.text and '"isError":true' not in answer.text
        return answer


class Script:
    """With the demo's API key, unless another bearer token is given."""

    def __init__(self, demo: Demo, token: str | None = None) -> None:
        self.port = demo.server.port
        self.headers = JSON | {"Authorization": f"Bearer {token or demo.facts['api_key']}"}

    def send(self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None) -> Answer:
        return ask(Client(self.port, self.headers), lambda client: client.send(path, body, headers))

    def confirm(self, path: str, fields: dict[str, object]) -> Answer:
        """A dry run, and then the change itself."""
        preview = self.send(path, json.dumps(fields | {"dry_run": True}).encode()).required()
        token = json.loads(preview.text)["confirm_token"]
        return self.send(path, json.dumps(fields | {"confirm_token": token}).encode())

    def agents(self) -> list[str]:
        return [agent["id"] for agent in json.loads(self.send("/v1/ai/agents").required().text)["items"]]


class Browser:
    """The administrator's. A path that does not start with a slash is below the tenant's home."""

    def __init__(self, demo: Demo) -> None:
        self.demo, self.cookies = demo, demo.sign_in().cookies
        self.headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}

    def client(self) -> Client:
        client = Client(self.demo.server.port)
        client.cookies = dict(self.cookies)
        return client

    def url(self, path: str) -> str:
        return path if path.startswith("/") else f"{self.demo.home}/{path}"

    def page(self, path: str) -> Page:
        return self.client().page(self.url(path))

    def visit(self, path: str) -> Answer:
        return ask(self.client(), lambda client: client.send(self.url(path)))

    def post(self, form: Form, fields: dict[str, str], content: bytes = b"", name: str = "") -> Answer:
        return ask(self.client(), lambda client: client.post(form, fields, content, name))


def rows(demo: Demo, statement: str) -> list[Any]:
    with closing(sqlite3.connect(demo.data / "plure.db")) as database:
        return database.execute(statement).fetchall()
