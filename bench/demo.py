"""The small and the large demo: made, kept, copied for each use, and served."""

import hashlib
import json
import os
import shutil
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from processes import Running, free_port, serving
from web import Client, Failure

LARGEST_ROOT = "Group operations"
SOURCES = Path(__file__).parent.parent / "crates"
# Later, its waiting writes would expire.
KEPT_FOR_S = 2 * 24 * 3600


def binary() -> Path:
    return Path(os.environ["PLURE_BIN"]).resolve()


@dataclass
class Demo:
    data: Path
    server: Running

    def __post_init__(self) -> None:
        self.facts = json.loads((self.data / "demo.json").read_text())
        self.home = f"/t/{self.facts['tenant']}"

    def sign_in(self, account: str = "admin") -> Client:
        client = Client(self.server.port)
        client.submit(client.page("/login").form("sign_in"), self.facts["accounts"][account])
        return client

    def api(self) -> Client:
        return Client(self.server.port, {"Authorization": f"Bearer {self.facts['api_key']}"})

    def agent_id(self, name: str) -> str:
        found = json.loads(self.api().get(f"/v1/ai/agents?{urlencode({'q': name})}").body)["items"]
        return str(next(agent["id"] for agent in found if agent["name"] == name))


@contextmanager
def served(data: Path, *options: str, **settings: str) -> Iterator[Demo]:
    port = free_port()
    environment = {"PLURE_ADDR": f"127.0.0.1:{port}", "PLURE_DATA_DIR": str(data), "PLURE_CALLS_PER_MINUTE": "0"}
    with serving([binary(), "demo", *options], environment | settings, port, "/readyz") as server:
        yield Demo(data, server)


@contextmanager
def fresh(original: Path, *options: str, **settings: str) -> Iterator[Demo]:
    """Serves a copy, so that no measurement changes the data of the next."""
    with tempfile.TemporaryDirectory(prefix="copy-", dir=original.parent) as folder:
        for file in original.iterdir():
            with Path(shutil.copy(file, folder)).open("rb") as copy:
                os.fsync(copy.fileno())  # Or the server's first checkpoint would wait for it.
        with served(Path(folder), *options, **settings) as demo:
            yield demo


def fill(data: Path, *options: str) -> None:
    unfinished = data.with_name("unfinished")
    for folder in (data, unfinished):
        shutil.rmtree(folder, ignore_errors=True)
    with served(unfinished, *options):
        pass
    unfinished.rename(data)


def recipe(small: Path) -> str:
    """Changes with the schema that the binary makes, and with the code that makes sample data."""
    with closing(sqlite3.connect(small / "plure.db")) as database:
        schema = database.execute("SELECT sql FROM sqlite_master ORDER BY name").fetchall()
    sources = sorted([*SOURCES.glob("practice/src/**/*.rs"), *SOURCES.glob("service/src/**/sample.rs")])
    if not (schema and sources):
        raise Failure("the demo's schema or sources were not found")
    return hashlib.sha256(repr(schema).encode() + b"".join(file.read_bytes() for file in sources)).hexdigest()


@dataclass
class Originals:
    small: Path
    large: Path

    @classmethod
    def prepare(cls, folder: Path) -> "Originals":
        for left_over in folder.glob("copy-*"):
            shutil.rmtree(left_over)
        small, large, stamp = folder / "small", folder / "large", folder / "large/recipe"
        fill(small)
        wanted = recipe(small)
        if not (stamp.exists() and stamp.read_text() == wanted and time.time() - stamp.stat().st_mtime < KEPT_FOR_S):
            print(f"Making the large demo in {large}", file=sys.stderr)
            fill(large, "--large")
            stamp.write_text(wanted)
        return cls(small, large)
