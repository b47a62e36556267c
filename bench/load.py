"""Calls to an MCP server on loopback, from wrk, for a fixed time."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from processes import Running, cpu_seconds
from web import Client, Failure

CONNECTIONS = 16
PROTOCOL = "2025-11-25"


@dataclass
class Run:
    calls: int
    per_second: float
    p50_ms: float
    p99_ms: float
    cpu_us_per_call: float


class Session:
    def __init__(self, server: Running, path: str, token: str) -> None:
        self.server, self.path = server, path
        self.headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "Authorization": f"Bearer {token}",
            "MCP-Protocol-Version": PROTOCOL,
        }
        hello = {"protocolVersion": PROTOCOL, "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        self.send({"id": 1, "method": "initialize", "params": hello})
        self.send({"method": "notifications/initialized"})

    def send(self, message: dict[str, Any]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        reply = Client(self.server.port).send(self.path, body, self.headers)
        if reply.status not in (200, 202):
            raise Failure(f"{self.path} answered {message['method']} with {reply.status}: {reply.body[:300]!r}")
        if session := reply.headers.get("Mcp-Session-Id"):
            self.headers["Mcp-Session-Id"] = session

    def load(
        self,
        tool: str,
        arguments: Sequence[dict[str, str]],
        expected: str,
        seconds: int,
        connections: int = CONNECTIONS,
    ) -> Run:
        """The calls take turns among `arguments`. Every reply must be a success that contains `expected`."""
        calls = [{"name": tool, "arguments": each} for each in arguments]
        return self.run("tools/call", calls, expected, seconds, connections)

    def lists(self, expected: str, seconds: int) -> Run:
        """One after another, as a client that starts up waits for its list."""
        return self.run("tools/list", [{}], expected, seconds, 1)

    def run(self, method: str, params: Sequence[object], expected: str, seconds: int, connections: int) -> Run:
        settings = {
            "PATH": os.environ["PATH"],
            "LOAD_HEADERS": "\n".join(f"{name}: {value}" for name, value in self.headers.items()),
            "LOAD_METHOD": method,
            "LOAD_CALLS": "\n".join(json.dumps(each) for each in params),
            "LOAD_EXPECTED": expected,
        }
        # One thread, since the script keeps one table of the replies that it awaits.
        command = ["wrk", "--threads=1", f"--connections={connections}", f"--duration={seconds}s", "--timeout=5s"]
        command += [f"--script={Path(__file__).with_suffix('.lua')}", f"http://127.0.0.1:{self.server.port}{self.path}"]
        cpu_before = cpu_seconds(self.server.pid)
        wrk = subprocess.run(command, env=settings, capture_output=True, text=True, check=True, timeout=seconds + 30)
        cpu_us = (cpu_seconds(self.server.pid) - cpu_before) * 1e6
        run = json.loads(wrk.stdout.splitlines()[-1])
        calls = run["calls"]
        if run["failures"] or not calls:
            raise Failure(
                f"{run['failures']} requests of {method} {params[0]} failed, and {calls} passed: {wrk.stderr}"
            )
        return Run(calls, calls * 1e6 / run["duration_us"], run["p50_us"] / 1000, run["p99_us"] / 1000, cpu_us / calls)
