"""Calls and lists through `/mcp` beside ContextForge, both in front of the same MCP server of 200 tools."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import contextforge
from calls import SECONDS, medians, rows, theirs
from demo import Demo, Originals, fresh
from load import CONNECTIONS, Run, Session
from report import Report
from web import Failure

TOOL = "upstream_tool_000"
# From the last tool's description, which both gateways pass on as it is.
LAST_TOOL = "Trace the returns that match a phrase"


def audited(demo: Demo, session: Session) -> Callable[[], Run]:
    def run() -> Run:
        before = rows(demo)
        result = theirs(session, TOOL)()
        if rows(demo) - before < result.calls:
            raise Failure(f"the audit log has fewer rows than {TOOL} had answers")
        return result

    return run


def measure(report: Report, originals: Originals) -> None:
    python = contextforge.install(originals.large.parent)
    with (
        tempfile.TemporaryDirectory(prefix="contextforge-") as folder,
        contextforge.running(python, Path(folder)) as (server, client),
        fresh(originals.small, "--upstream", contextforge.api(client, "/gateways")[0]["url"]) as demo,
    ):
        path, token, tool = contextforge.endpoint(client)
        peer, ours = Session(server, path, token), Session(demo.server, "/mcp", demo.facts["tokens"]["mcp"])
        os.sync()
        peer_calls, calls = medians([theirs(peer, tool), audited(demo, ours)])
        peer_lists, lists = medians([lambda: peer.lists(LAST_TOOL, SECONDS), lambda: ours.lists(LAST_TOOL, SECONDS)])
    report.section("Through /mcp to another server", "Measured", "ContextForge", "At least")
    report.rate(f"Calls a second, at {CONNECTIONS} connections", calls.per_second, peer_calls.per_second, 20)
    report.rate("Lists of 200 tools a second, at 1 connection", lists.per_second, peer_lists.per_second, 20)
    report.row("CPU a call", calls.cpu_us_per_call, peer_calls.cpu_us_per_call, "µs", None)
    report.row("CPU a list", lists.cpu_us_per_call, peer_lists.cpu_us_per_call, "µs", None)
    report.row("99th percentile of a call", calls.p99_ms, peer_calls.p99_ms, "ms", None)
