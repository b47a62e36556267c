"""An MCP server that answers as large or as late as it is asked to, and a mail server that counts. On loopback."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import Any, Self

from load import PROTOCOL

ANSWER = "upstream_answer"
"""Takes `bytes` of text or `numbers` to answer with, and `wait_s`. Other arguments are ignored."""


def tool(name: str, schema_padding: int = 0) -> dict[str, object]:
    schema = {"type": "object", "description": ("Sample. " * schema_padding)[:schema_padding]}
    return {"name": name, "description": "A sample tool.", "inputSchema": schema}


class StandIn(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, handler: type[StreamRequestHandler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.address = f"127.0.0.1:{self.server_address[1]}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *cause: object) -> None:
        self.shutdown()
        self.server_close()


class Upstream(StandIn):
    def __init__(self) -> None:
        super().__init__(McpExchange)
        self.url = f"http://{self.address}/mcp"
        self.more_tools: list[dict[str, object]] = []

    def answer(self, method: str, params: dict[str, Any]) -> dict[str, object]:
        match method:
            case "initialize":
                about = {"name": "stress-upstream", "version": "1"}
                return {"result": {"protocolVersion": PROTOCOL, "capabilities": {"tools": {}}, "serverInfo": about}}
            case "tools/list":
                return {"result": {"tools": [tool("answer"), *self.more_tools]}}
            case "tools/call":
                asked = params.get("arguments", {})
                time.sleep(asked.get("wait_s", 0))
                content = [{"type": "text", "text": "x" * asked.get("bytes", 10)}]
                return {"result": {"content": content, "structuredContent": {"list": [0] * asked.get("numbers", 0)}}}
        return {"error": {"code": -32601, "message": "Method not found"}}


class McpExchange(BaseHTTPRequestHandler):
    server: Upstream
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # plure hangs up on a reply that is past its limit.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        message, body = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), b""
        if "id" in message:
            answer = self.server.answer(message["method"], message.get("params", {}))
            body = json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}, separators=(",", ":")).encode()
        self.send_response(200 if body else 202)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


class MailSink(StandIn):
    def __init__(self) -> None:
        super().__init__(SmtpExchange)
        self.url = f"smtp://{self.address}"
        self.received = 0


class SmtpExchange(StreamRequestHandler):
    server: MailSink

    def handle(self) -> None:
        with suppress(ConnectionError):
            self.wfile.write(b"220 sink\r\n")
            for command in self.rfile:
                if command == b"DATA\r\n":
                    self.wfile.write(b"354 go on\r\n")
                    self.server.received += b".\r\n" in self.rfile
                self.wfile.write(b"221 bye\r\n" if command == b"QUIT\r\n" else b"250 ok\r\n")
