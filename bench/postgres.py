"""Audited calls on PostgreSQL beside SQLite, and the memory that backup and restore need on either."""

import os
import pwd
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import calls
from demo import Demo, Originals, binary, served
from load import CONNECTIONS, Run, Session
from processes import free_port, peak_megabytes, serving
from report import Report
from web import Failure

# "Constant": the large demo has over 1,000 times the rows, and the small one fills no cache and no batch.
MEMORY_TIMES_SMALL = 2
TOOL = "plure_current_agent"

Settings = dict[str, str]


@dataclass
class Postgres:
    server_url: str

    def query(self, database: str, statement: str) -> str:
        command = ["psql", "--no-psqlrc", "--tuples-only", "--command", statement, f"{self.server_url}/{database}"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    def create(self, database: str) -> Settings:
        self.query("postgres", f"CREATE DATABASE {database}")
        return {"PLURE_DATABASE_URL": f"{self.server_url}/{database}"}


@contextmanager
def running(folder: Path) -> Iterator[Postgres]:
    """With PostgreSQL's default settings, so every commit is synced to the disk."""
    home, port, password = folder / "postgres", free_port(), secrets.token_hex()
    home.mkdir(mode=0o700)
    (home / "password").write_text(password)
    # It refuses to run as root.
    owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
    if owner:
        for path in (home, home / "password"):
            os.chown(path, owner.pw_uid, owner.pw_gid)
    as_owner = ["setpriv", f"--reuid={owner.pw_uid}", f"--regid={owner.pw_gid}", "--clear-groups"] if owner else []

    def run(program: str, *arguments: str) -> None:
        subprocess.run([*as_owner, program, "--pgdata=data", *arguments], cwd=home, check=True, capture_output=True)

    run("initdb", "--username=plure", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale")
    run("pg_ctl", "start", "--wait", "--log=log", f"--options=-h 127.0.0.1 -p {port} -k ''")
    try:
        yield Postgres(f"postgres://plure:{password}@127.0.0.1:{port}")
    finally:
        run("pg_ctl", "stop", "--mode=immediate")


def move(original: Path, folder: Path, postgres: Postgres) -> dict[str, float]:
    """From SQLite to PostgreSQL and back, with each step's peak memory. The database is named as `original` is."""
    name = original.name
    in_postgres, first, second = postgres.create(name), folder / f"{name}.1", folder / f"{name}.2"
    steps: list[tuple[str, str, Path, Settings]] = [
        ("`plure backup` of SQLite", "backup", first, {"PLURE_DATA_DIR": str(original)}),
        ("`plure restore` into PostgreSQL", "restore", first, in_postgres),
        ("`plure backup` of PostgreSQL", "backup", second, in_postgres),
        ("`plure restore` into SQLite", "restore", second, {"PLURE_DATA_DIR": str(folder / name)}),
    ]
    return {what: peak_megabytes([binary(), command, file], settings) for what, command, file, settings in steps}


def rates(original: Path, folder: Path, postgres: Postgres) -> list[Run]:
    """On the two databases that `move` has filled."""
    name, port, copy = original.name, free_port(), folder / original.name
    for file in ("demo.json", "secret.key"):
        shutil.copy(original / file, copy)
    settings = {
        "PLURE_ADDR": f"127.0.0.1:{port}",
        "PLURE_DATABASE_URL": f"{postgres.server_url}/{name}",
        "PLURE_SECRET_KEY": (original / "secret.key").read_text(),
        "PLURE_CALLS_PER_MINUTE": "0",
    }
    with served(copy) as on_sqlite, serving([binary(), "serve"], settings, port, "/readyz") as server:
        session = Session(server, "/bc", Demo(copy, server).facts["tokens"]["bc_pinned_wms"])

        def rows() -> int:
            return int(postgres.query(name, "SELECT sum(seq) FROM audit_heads"))

        def on_postgres() -> Run:
            before, run = rows(), session.load(TOOL, [{}], '"locked_to":"WMS"', calls.SECONDS)
            if rows() - before < run.calls:
                raise Failure("the audit log on PostgreSQL has fewer rows than there were answers")
            return run

        # Or the restores would still be going to disk while the audit logs wait for it.
        postgres.query(name, "CHECKPOINT")
        os.sync()
        return calls.medians([on_postgres, calls.ours(on_sqlite, TOOL, [{}], '"locked_to":"WMS"')])


def measure(report: Report, originals: Originals) -> None:
    # Both databases on one disk, where PostgreSQL's user can reach. /tmp may be in memory.
    with tempfile.TemporaryDirectory(prefix="plure-bench-", dir="/var/tmp") as name:
        folder = Path(name)
        folder.chmod(0o711)
        with running(folder) as postgres:
            small, large = move(originals.small, folder, postgres), move(originals.large, folder, postgres)
            on_postgres, on_sqlite = rates(originals.large, folder, postgres)
    report.section(f"Audited calls a second, at {CONNECTIONS} connections", "PostgreSQL", "SQLite", "At least")
    report.rate(f"`{TOOL}` on the large demo", on_postgres.per_second, on_sqlite.per_second, 0.5)
    report.row("99th percentile", on_postgres.p99_ms, on_sqlite.p99_ms, "ms", None)
    report.section("Backup and restore, peak memory", "Large demo", "Small demo")
    for what, megabytes in large.items():
        report.row(what, megabytes, small[what], "MB", MEMORY_TIMES_SMALL)
