"""The management API and the other routes for machines on both demos; the list's last page; the plan of an import."""

import json
import statistics
from typing import Any

import routes
from demo import Originals, fresh
from report import Report, milliseconds
from sizes import compare
from web import Client, Failure

PAGE = 50
LAST_TIMES_FIRST = 2
FEW, MANY = 100, 1_000
PLAN_TIMES_FEW = 12
ROUNDS = 5
LIST = f"/v1/ai/agents?limit={PAGE}"


def read(client: Client, path: str) -> Any:
    return json.loads(client.get(path).body)


def last_pages(client: Client) -> list[str]:
    """The last full page, which does as much work as the first, and the very last."""
    paths = [LIST]
    while cursor := read(client, paths[-1])["next_cursor"]:
        paths.append(f"{LIST}&cursor={cursor}")
    if len(paths) * PAGE < MANY * 0.9:
        raise Failure(f"the large demo lists only {len(paths)} pages of agents")
    return paths[-2:]


def new_agents(count: int) -> dict[str, str]:
    """Trees of ten, whose limits differ."""
    sections = ["sales", "customers", "purchases", "vendors", "payments", "finance", "items", "inventory", "projects"]

    def file(number: int) -> str:
        tree, place = divmod(number, 10)
        kept = [f"bc_{name}" for bit, name in enumerate(sections) if (tree + 1) >> bit & 1]
        parent = f"parent: Planned {tree * 10}\n" if place else ""
        skills = json.dumps(kept[: place or None])
        return f"name: Planned {number}\n{parent}access: {{skills: {{bc: {skills}}}}}\ninstructions: Sample {number}.\n"

    return {f"agents/planned-{number}.yaml": file(number) for number in range(count)}


def plan_ms(client: Client, files: dict[str, str]) -> float:
    body = json.dumps({"files": files, "dry_run": True}).encode()
    reply = client.send("/v1/ai/import", body, {"Content-Type": "application/json"}).successful()
    if len(json.loads(reply.body)["plan"]["changes"]) != len(files):
        raise Failure(f"the plan does not create {len(files)} agents")
    return reply.seconds * 1000


def measure(report: Report, originals: Originals) -> None:
    compare(report, originals, "API routes", routes.script, PLURE_WEBHOOKS_PER_MINUTE="0")
    with fresh(originals.large) as demo:
        client = demo.api()
        first, *last = milliseconds([(client, path) for path in (LIST, *last_pages(client))])
        report.section("The API's list", "Last page", "First page")
        report.row(f"{PAGE} of {MANY:,} agents", max(last), first, "ms", LAST_TIMES_FIRST)

        rounds = [[plan_ms(client, new_agents(count)) for count in (MANY, FEW)] for _ in range(ROUNDS)]
        many, few = (statistics.median(times) for times in zip(*rounds, strict=True))
        report.section("Planning an import", f"{MANY:,} agents", f"{FEW:,} agents")
        report.row("New agents, with the access diff for everyone", many, few, "ms", PLAN_TIMES_FEW)
