"""A read of Business Central and a query of Dataverse, through the stand-ins, on the large demo and the small."""

import json
import statistics
from collections.abc import Callable
from typing import Any

from demo import Demo, Originals, fresh
from load import Session
from report import Report
from web import Client, Failure

# Far below the 6,000 requests in five minutes at which the stand-ins throttle.
ROUNDS = 200
ORDERS = {
    "operation": "query",
    "entity": "salesOrders",
    "filter": {"status": "Open"},
    "expand": {"salesOrderLines": {}},
}
CASES = {"table": "incident", "filter": {"prioritycode": "High"}, "expand": {"customerid_account": {}}}
CALLS: list[tuple[str, str, str, dict[str, Any], str]] = [
    ("`bc_sales_read`: open orders with their lines", "bc", "bc_sales_read", ORDERS, "SO-1001"),
    ("`crm_query`: urgent cases with their accounts", "crm", "crm_query", CASES, "CAS-01041"),
]


def timed(demo: Demo, endpoint: str, tool: str, arguments: dict[str, Any], expected: str) -> Callable[[], float]:
    session, client = Session(demo.server, f"/{endpoint}", demo.facts["tokens"][endpoint]), Client(demo.server.port)
    call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}

    def milliseconds() -> float:
        reply = client.send(session.path, json.dumps(call).encode(), session.headers)
        if expected.encode() not in reply.body:
            raise Failure(f"{tool} answered {reply.status}: {reply.body[:300]!r}")
        return reply.seconds * 1000

    return milliseconds


def measure(report: Report, originals: Originals) -> None:
    report.section("Business Central and Dataverse, with their stand-ins' time", "Large demo", "Small demo")
    with fresh(originals.large) as large, fresh(originals.small) as small:
        for what, endpoint, tool, arguments, expected in CALLS:
            calls = [timed(demo, endpoint, tool, arguments, expected) for demo in (large, small)]
            # They take turns, so that a busy moment slows both alike. The first round signs in.
            rounds = [[call() for call in calls] for _ in range(ROUNDS + 1)][1:]
            on_large, on_small = (statistics.median(times) for times in zip(*rounds, strict=True))
            report.row(what, on_large, on_small, "ms", 1.5)
