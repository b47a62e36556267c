"""Mixed work and aborted requests on the large demo, for long enough that a leak would show."""

import http.client
import itertools
import os
import random
import re
import secrets
import statistics
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import erp
from calls import QUERIES
from crawl import crawl
from demo import Demo, Originals, binary, fresh
from processes import megabytes
from report import Report
from stress import verdicts
from stress.aborts import Aborts
from stress.callers import AiClient, Answer, Browser, Script
from stress.stand_ins import ANSWER, Upstream
from web import Failure

SHORTEST_S = 6
SAMPLE_EVERY_S = 0.5
# For the last third's median, beside the second third's. The first third fills the caches.
MEMORY_GROWTH, HANDLES_GROWTH = 1.1, 1.2
API_ROUTES = ("agents", "agents?limit=200", "system-agents")


@dataclass
class Activity:
    name: str
    pause_s: float
    """The ERP stand-ins throttle at 20 requests a second."""
    act: Callable[[], Answer | None]
    count: int = 0
    faults: list[str] = field(default_factory=list)

    def repeat(self, until: threading.Event) -> None:
        while not until.wait(self.pause_s):
            self.count += 1
            try:
                if answer := self.act():
                    answer.required()
            except (Failure, OSError, http.client.HTTPException) as cause:
                self.faults.append(str(cause))


def publisher(script: Script, browser: Browser) -> Callable[[], Answer]:
    """Changes one agent on its page and another by import, in turn."""
    script.confirm("/v1/ai/agents", {"name": "A soak sample"}).required()
    editor, numbers = browser.page("search?q=A+soak+sample").link("A soak sample"), itertools.count()

    def publish() -> Answer:
        if (number := next(numbers)) % 2:
            form = browser.page(editor).form("save")
            fields = {name: options[0] for name, options in form.choices.items() if name != "parent"}
            return browser.post(form, fields | {"intent": "publish", "name": "A soak sample", "category": str(number)})
        file = f"name: Imported sample\ndescription: Sample {number}.\n"
        return script.confirm("/v1/ai/import", {"files": {"agents/sample.yaml": file}})

    return publish


def activities(demo: Demo) -> list[Activity]:
    browser, script, pick = Browser(demo), Script(demo), random.Random(0).choice
    pages = [url for urls in crawl(browser.client(), demo.home).values() for url in urls]
    clients = {endpoint: AiClient(demo, endpoint) for endpoint in ("bc", "crm", "mcp")}
    bc, aborts = clients["bc"], Aborts(demo, browser, pages)
    routes = [*API_ROUTES, *(f"agents/{agent}" for agent in script.agents()[:3])]
    own_tools: list[Callable[[], Answer]] = [
        bc.list_tools,
        lambda: bc.call("plure_current_agent"),
        lambda: bc.call("plure_recall", query=pick(QUERIES)),
        lambda: bc.call("plure_list_skills"),
    ]

    def read_erp() -> Answer:
        _, endpoint, tool, arguments, _ = pick(erp.CALLS)
        return clients[endpoint].call(tool, **arguments)

    def new_session() -> Answer:
        """On a grant of its own, which is pushed past the most sessions that it may have."""
        return AiClient(demo, "bc", "WMS", token="bc_pinned_wms").call("plure_current_agent")

    return [
        Activity(f"Pages, from {len(pages)} addresses", 0.01, lambda: browser.visit(pick(pages))),
        Activity("Calls of built-in tools, and lists", 0.002, lambda: pick(own_tools)()),
        Activity("Reads of Business Central and Dataverse", 0.1, read_erp),
        Activity("Calls of another MCP server", 0.005, lambda: clients["mcp"].call(ANSWER, bytes=pick([100, 100_000]))),
        Activity("New sessions", 0.2, new_session),
        Activity("API requests", 0.03, lambda: script.send(f"/v1/ai/{pick(routes)}")),
        Activity("Publications", 1, publisher(script, browser)),
        Activity("Bodies that stop halfway", 0.03, aborts.half_sent),
        Activity("Pages dropped in mid-render", 0.03, aborts.in_mid_render),
        Activity("Calls dropped while upstream works", 0.01, aborts.in_mid_call),
        Activity("Streams and exports dropped while open", 0.1, aborts.in_mid_stream),
    ]


def soak(demo: Demo, work: list[Activity], seconds: int) -> list[tuple[float, int, int]]:
    """Gives the server's memory, open files and threads as they were along the way."""
    pid, over, samples = demo.server.pid, threading.Event(), []
    threads = [threading.Thread(target=activity.repeat, args=[over]) for activity in work]
    deadline = time.monotonic() + seconds
    try:
        for thread in threads:
            thread.start()
        while time.monotonic() < deadline and (memory := megabytes(pid)):
            samples.append((memory, len(os.listdir(f"/proc/{pid}/fd")), len(os.listdir(f"/proc/{pid}/task"))))
            time.sleep(SAMPLE_EVERY_S)
    finally:
        over.set()
        for thread in threads:
            thread.join()
    return samples


def aftermath(demo: Demo, metrics_token: str) -> dict[str, list[str]]:
    """The faults of each kind. The server's own count of statuses includes those that no client stayed to read."""
    metrics = Script(demo, metrics_token).send("/metrics")
    failed = re.findall(r'^plure_http_requests_total.*status="5.*', metrics.text, re.MULTILINE)
    log = demo.server.log.read_text().splitlines()
    command, settings = [str(binary()), "audit", "verify"], {"PLURE_DATA_DIR": str(demo.data)}
    verified = subprocess.run(command, env=settings, capture_output=True, text=True, check=False)
    return {
        "Answers with a 5xx status": failed if metrics.is_accepted else [f"/metrics answered {metrics}"],
        "Panics and errors in the log": [line for line in log if "panicked" in line or "ERROR" in line],
        "`plure audit verify`": [(verified.stdout + verified.stderr)[-300:]] if verified.returncode else [],
    }


def measure(report: Report, originals: Originals, seconds: int) -> None:
    token = secrets.token_hex()
    with (
        Upstream() as upstream,
        fresh(originals.large, "--upstream", upstream.url, PLURE_METRICS_TOKEN=token) as demo,
    ):
        work = activities(demo)
        samples = soak(demo, work, seconds)
        found = aftermath(demo, token)

    verdicts.section(f"A soak of {seconds} seconds", "What", "Times", "Faults")
    for each in work:
        faults = each.faults[:1] if each.count else ["it never ran"]
        verdicts.row(report, [each.name, f"{each.count:,}", f"{len(each.faults):,}"], faults)
    for what, faults in found.items():
        verdicts.row(report, [what, "", f"{len(faults):,}"], faults[:3])

    report.section("Growth during the soak, by medians", "Last third", "Second third")
    measures = [("Memory", "MB", MEMORY_GROWTH), ("Open files", "", HANDLES_GROWTH), ("Threads", "", HANDLES_GROWTH)]
    third = len(samples) // 3
    if not third:
        raise Failure("the server ended as the soak began")
    for (what, unit, at_most), values in zip(measures, zip(*samples, strict=True), strict=True):
        report.row(what, statistics.median(values[-third:]), statistics.median(values[third:-third]), unit, at_most)
