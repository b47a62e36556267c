"""Calls and lists through `/mcp`, ContextForge and a bare proxy, all in front of the same MCP server of 200 tools."""

import os
from functools import partial

import contextforge
from calls import SECONDS, audited, echoing, medians
from demo import Originals, fresh
from load import CONNECTIONS, Session
from processes import free_port, serving
from report import Report

TOOL = "tool_000"
# From the last tool's description, which both gateways pass on as it is.
LAST_TOOL = "Trace the returns that match a phrase"


def measure(report: Report, originals: Originals) -> None:
    with contextforge.running(originals.large.parent) as other:
        address, port = contextforge.address(other.upstream), free_port()
        with (
            fresh(originals.small, "--upstream", address) as demo,
            serving([os.environ["PLURE_BARE_PROXY"], str(port), address], {}, port) as proxy,
        ):
            ours = Session(demo.server, "/mcp", demo.facts["tokens"]["mcp"]), f"upstream_{TOOL}"
            theirs, bare = other.session(), (Session(proxy, "/mcp", "none"), TOOL)
            straight = Session(other.upstream, "/mcp", "none"), TOOL
            os.sync()
            calls, peer_calls, bare_calls = medians([audited(demo, echoing(*ours)), echoing(*theirs), echoing(*bare)])
            alone = partial(echoing, connections=1, seconds=1)
            *through, direct = medians([audited(demo, alone(*ours)), alone(*theirs), alone(*bare), alone(*straight)])
            lists, peer_lists = medians([partial(each.lists, LAST_TOOL, SECONDS) for each, _ in (ours, theirs)])
    added, peer_added, bare_added = (run.p50_ms - direct.p50_ms for run in through)

    report.section("Through /mcp to another server", "Measured", "Compared with", "At least")
    rate = f"Calls a second at {CONNECTIONS} connections"
    report.rate(f"{rate}, beside ContextForge", calls.per_second, peer_calls.per_second, 20)
    report.rate(f"{rate}, beside the bare proxy", calls.per_second, bare_calls.per_second, 0.25)
    report.rate("Lists of 200 tools a second, beside ContextForge", lists.per_second, peer_lists.per_second, 20)
    report.section("The cost of a call through /mcp", "Measured", "Compared with")
    report.row("Added latency at 1 connection, beside ContextForge", added, peer_added, "ms", 0.2)
    report.row("Added latency, beside the bare proxy", added, bare_added, "ms", None)
    report.row("CPU, beside ContextForge", calls.cpu_us_per_call, peer_calls.cpu_us_per_call, "µs", None)
    report.row("CPU, beside the bare proxy", calls.cpu_us_per_call, bare_calls.cpu_us_per_call, "µs", None)
    report.row("99th percentile, beside ContextForge", calls.p99_ms, peer_calls.p99_ms, "ms", None)
