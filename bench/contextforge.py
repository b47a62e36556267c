"""IBM ContextForge, the open-source gateway whose admin page and rate of calls set the bar for ours.

It runs on SQLite in front of one MCP server of 200 tools, with optional work switched off, which favours it.
"""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from load import Session
from processes import Running, free_port, serving
from web import Client, Failure

VERSION = "1.1.0"
ADMIN = "admin@example.com"
TOOL_COUNT = 200
ADMIN_PAGE = "/admin/"

SETTINGS = {
    # Every request is authenticated.
    "AUTH_REQUIRED": "true",
    "MCP_REQUIRE_AUTH": "true",
    "PLATFORM_ADMIN_EMAIL": ADMIN,
    "ADMIN_REQUIRE_PASSWORD_CHANGE_ON_BOOTSTRAP": "false",
    # It reaches loopback and nothing else.
    "SSRF_ALLOW_LOCALHOST": "true",
    "MCPGATEWAY_CATALOG_ENABLED": "false",
    "MCPGATEWAY_UI_AIRGAPPED": "true",
    # Its admin pages are there to compare with.
    "MCPGATEWAY_UI_ENABLED": "true",
    "MCPGATEWAY_ADMIN_API_ENABLED": "true",
    "SECURE_COOKIES": "false",
    # So that one request lists them all, as ours does.
    "MCP_LIST_PAGE_SIZE": str(TOOL_COUNT),
    "CACHE_TYPE": "memory",
    # One upstream session for each client's, rather than a handshake for each call.
    "USE_STATEFUL_SESSIONS": "true",
    # Optional work per request, and features that the benchmark does not use.
    "LOG_LEVEL": "ERROR",
    "RATE_LIMITING_ENABLED": "false",
    "TOKEN_USAGE_LOGGING_ENABLED": "false",
    "DB_METRICS_RECORDING_ENABLED": "false",
    "METRICS_AGGREGATION_ENABLED": "false",
    "CORRELATION_ID_ENABLED": "false",
    "COMPRESSION_ENABLED": "false",
    "CLIENT_DISCONNECT_MIDDLEWARE_ENABLED": "false",
    "MCPGATEWAY_A2A_ENABLED": "false",
    "LLMCHAT_ENABLED": "false",
}


def install(cache: Path) -> Path:
    home = cache / f"contextforge-{VERSION}"
    python, finished = home / "bin/python", home / "finished"
    if not (finished.exists() and python.exists()):
        if sys.version_info[:2] not in ((3, 12), (3, 13)):
            raise Failure(f"ContextForge {VERSION} needs Python 3.12 or 3.13")
        print(f"Installing ContextForge {VERSION} into {home}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        package = f"mcp-contextforge-gateway=={VERSION}"
        subprocess.run([python, "-m", "pip", "install", "-q", package], check=True, stdout=sys.stderr)
        finished.touch()
    return python


def new_password() -> str:
    return f"Aa1!{secrets.token_urlsafe(24)}"  # The prefix meets its password policy.


def api(client: Client, path: str, body: dict[str, Any] | None = None) -> Any:
    payload = json.dumps(body).encode() if body else None
    reply = client.send(f"/v1{path}", payload, {"Content-Type": "application/json", "Accept": "application/json"})
    if reply.status >= 300:
        raise Failure(f"ContextForge's {path} answered {reply.status}: {reply.body[:300]!r}")
    return json.loads(reply.body)


@dataclass
class Peer:
    server: Running
    administrator: Client
    upstream: Running

    def session(self) -> tuple[Session, str]:
        """On its MCP server, with the name of a tool that echoes `text`."""
        client = self.administrator
        token = api(client, "/tokens", {"name": "bench", "expires_in_days": 1})["access_token"]
        tool = min(tool["name"] for tool in api(client, "/tools?limit=0"))
        return Session(self.server, f"/servers/{api(client, '/servers')[0]['id']}/mcp", token), tool


def address(upstream: Running) -> str:
    return f"http://127.0.0.1:{upstream.port}/mcp"


@contextmanager
def running(cache: Path) -> Iterator[Peer]:
    python, port = install(cache), free_port()
    command = ["node", str(Path(__file__).with_name("upstream.js")), str(port)]
    with (
        tempfile.TemporaryDirectory(prefix="contextforge-") as folder,
        serving(command, {"PATH": os.environ["PATH"]}, port) as upstream,
        in_front_of(upstream, python, Path(folder)) as peer,
    ):
        yield peer


@contextmanager
def in_front_of(upstream: Running, python: Path, folder: Path) -> Iterator[Peer]:
    port, password = free_port(), new_password()
    environment = SETTINGS | {
        "PATH": os.defpath,
        "HOME": str(folder),
        "TMPDIR": str(folder),
        "PYTHONWARNINGS": "ignore",
        "PORT": str(port),
        "APP_DOMAIN": f"http://127.0.0.1:{port}",
        "DATABASE_URL": f"sqlite:///{folder}/mcp.db",
        "JWT_SECRET_KEY": secrets.token_urlsafe(48),
        "AUTH_ENCRYPTION_SECRET": secrets.token_urlsafe(48),
        "BASIC_AUTH_PASSWORD": new_password(),
        "DEFAULT_USER_PASSWORD": new_password(),
        "PLATFORM_ADMIN_PASSWORD": password,
    }
    command = [str(python), "-m", "uvicorn", "mcpgateway.main:app", "--host=127.0.0.1", f"--port={port}"]
    command += ["--loop=uvloop", "--http=httptools", "--log-level=error", "--timeout-keep-alive=600"]
    with serving(command, environment, port, "/health") as server:
        token = api(Client(port), "/auth/email/login", {"email": ADMIN, "password": password})["access_token"]
        client = Client(port, {"Authorization": f"Bearer {token}"})
        api(client, "/gateways", {"name": "up", "url": address(upstream), "transport": "STREAMABLEHTTP"})
        tools = [tool["id"] for tool in api(client, "/tools?limit=0")]
        if len(tools) != TOOL_COUNT:
            raise Failure(f"ContextForge found {len(tools)} tools upstream, not {TOOL_COUNT}")
        api(client, "/servers", {"server": {"name": "bench", "associated_tools": tools}, "visibility": "public"})
        yield Peer(server, client, upstream)
