"""The rate of audited tool calls: beside ContextForge's, on the large demo, and for recall."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing

import contextforge
from demo import Demo, Originals, fresh
from load import CONNECTIONS, Run, Session
from report import Report
from web import Failure

ROUNDS = 7
SECONDS = 3
QUERIES = ("cut-off time Bilbao", "orders arriving in Austin", "when does Bogota handle returns", "same day")


def rows(demo: Demo) -> int:
    with closing(sqlite3.connect(demo.data / "plure.db")) as database:
        return int(database.execute("SELECT max(rowid) FROM audit_log").fetchone()[0])


def audited(demo: Demo, load: Callable[[], Run]) -> Callable[[], Run]:
    def run() -> Run:
        before = rows(demo)
        result = load()
        if rows(demo) - before < result.calls:
            raise Failure("the audit log has fewer rows than there were answers")
        return result

    return run


def ours(demo: Demo, tool: str, arguments: list[dict[str, str]], expected: str) -> Callable[[], Run]:
    session = Session(demo.server, "/bc", demo.facts["tokens"]["bc_pinned_wms"])
    return audited(demo, lambda: session.load(tool, arguments, expected, SECONDS))


def echoing(session: Session, tool: str, connections: int = CONNECTIONS, seconds: int = SECONDS) -> Callable[[], Run]:
    return lambda: session.load(tool, [{"text": "echo-this"}], "echo-this", seconds, connections)


def medians(loads: list[Callable[[], Run]]) -> list[Run]:
    """The loads take turns, so that a busy moment slows them all alike."""
    rounds = [[load() for load in loads] for _ in range(ROUNDS)]
    return [sorted(runs, key=lambda run: run.per_second)[ROUNDS // 2] for runs in zip(*rounds, strict=True)]


def measure(report: Report, originals: Originals) -> None:
    with (
        fresh(originals.small) as small_demo,
        fresh(originals.large) as large_demo,
        contextforge.running(originals.large.parent) as other,
    ):
        # Or the large demo's copy would still be going to disk while the audit log waits for it.
        os.sync()
        peer, small, large, recall = medians(
            [
                echoing(*other.session()),
                ours(small_demo, "plure_current_agent", [{}], '"locked_to":"WMS"'),
                ours(large_demo, "plure_current_agent", [{}], '"locked_to":"WMS"'),
                ours(large_demo, "plure_recall", [{"query": query} for query in QUERIES], "Cut-off time of"),
            ]
        )
    report.section(f"Tool calls a second, at {CONNECTIONS} connections", "Measured", "Compared with", "At least")
    for what, run, reference, at_least in [
        ("`plure_current_agent`, beside ContextForge", small, peer, 30),
        ("On the large demo, beside the small one", large, small, 0.8),
        ("`plure_recall` over 500 entries, beside `plure_current_agent`", recall, large, 0.5),
    ]:
        report.rate(what, run.per_second, reference.per_second, at_least)
    report.row("CPU a call, beside ContextForge", small.cpu_us_per_call, peer.cpu_us_per_call, "µs", None)
    report.row("99th percentile, beside ContextForge", small.p99_ms, peer.p99_ms, "ms", None)
