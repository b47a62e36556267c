"""Many runs at once against a provider stand-in: beside one run, and what they take from interactive calls."""

import json
import sqlite3
import statistics
import time
from contextlib import closing
from uuid import UUID

from demo import Demo, Originals, fresh
from load import Session
from report import Report
from web import Failure

RUNS = 200
STEPS = 10
PACE_MS = 200
ROUNDS = 3
SECONDS = 3
# Enough that every run outlasts the calls that are measured beside it.
LONG_STEPS = 30
TIMEOUT_S = 300


class Trigger:
    """A trigger of the demo's Sales agent, whose model is the stand-in. Each step but the last calls a tool."""

    def __init__(self, demo: Demo, steps: int, pace_ms: int = PACE_MS) -> None:
        self.demo, self.client = demo, demo.sign_in()
        calls = [f"call plure_recall {json.dumps({'query': f'order {step}'})}" for step in range(steps - 1)]
        agent, person = self.query("SELECT agent_id, user_id FROM triggers WHERE next_run_at IS NOT NULL")
        fields = {
            "name": f"{steps} steps",
            "agent": str(UUID(bytes=agent)),
            "run_as": str(UUID(bytes=person)),
            "endpoint": "bc",
            "task": "\n".join([f"pace {pace_ms}", *calls]),
            "start": "schedule",
            "repeat": "cron",
            "cron": "0 0 29 2 *",
            "weekday": "1",
            "day": "1",
            "zone": "UTC",
            "writes": "deny",
            "budget": "100",
        }
        page = self.client.submit(self.client.page(f"{demo.home}/studio/triggers/new").form("create"), fields)
        self.form, self.steps, self.since = self.client.page(page).form("run"), steps, 0

    def query(self, statement: str, *values: int) -> sqlite3.Row:
        with closing(sqlite3.connect(self.demo.data / "plure.db")) as database:
            database.row_factory = sqlite3.Row
            row: sqlite3.Row = database.execute(statement, values).fetchone()
            return row

    def start(self, count: int) -> None:
        self.since = self.query("SELECT max(rowid) FROM runs")[0]
        for _ in range(count):
            self.client.submit(self.form, {"intent": "now"})

    def under_way(self) -> int:
        return int(self.query("SELECT count(*) FROM runs WHERE due_at > 0")[0])

    def seconds(self) -> float:
        """From the start of the first to the end of the last. All must succeed, with no call refused."""
        deadline = time.monotonic() + TIMEOUT_S
        while self.under_way() and time.monotonic() < deadline:
            time.sleep(0.2)
        span, faulty = self.query(
            "SELECT max(ended_at) - min(created_at), sum(state != 'succeeded' OR steps != ? OR refusals > 0) "
            "FROM runs WHERE rowid > ?",
            self.steps,
            self.since,
        )
        if faulty:
            raise Failure(f"{faulty} runs did not succeed in {self.steps} steps")
        return float(span) / 1000


def measure(report: Report, originals: Originals) -> None:
    with fresh(originals.small) as demo:
        short, long = Trigger(demo, STEPS), Trigger(demo, LONG_STEPS)
        session = Session(demo.server, "/bc", demo.facts["tokens"]["bc_pinned_wms"])

        def seconds(count: int) -> float:
            short.start(count)
            return short.seconds()

        def rate(count: int) -> float:
            long.start(count)
            calls = session.load("plure_current_agent", [{}], '"locked_to":"WMS"', SECONDS)
            if long.under_way() < count:
                raise Failure("some runs ended before the calls beside them did")
            if count:
                long.seconds()
            return calls.per_second

        rounds = [(seconds(1), seconds(RUNS), rate(0), rate(RUNS)) for _ in range(ROUNDS)]
    one, many, alone, beside = (statistics.median(figures) for figures in zip(*rounds, strict=True))
    report.section(f"Runs of {STEPS} steps, with a provider that answers after {PACE_MS} ms", "Measured", "One run")
    report.row(f"{RUNS} runs at once", many, one, "s", 3)
    report.section("Tool calls a second, while runs go on", "Measured", "With no run", "At least")
    report.rate(f"`plure_current_agent`, beside {RUNS} runs", beside, alone, 0.5)
