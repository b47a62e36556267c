"""Work that goes through a whole log, database or tree, or all tenants: its time for each item, at two sizes."""

import json
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import commands
import pages
from audit import export
from demo import Demo, Originals, fresh, served
from forms import Person
from report import Report, milliseconds
from routes import Routes
from sizes import Stopwatch

TIMES_PER_ITEM = 1.5
ROUNDS = 6
TREES = (500, 50)
TENANTS = (20, 200)
SECTIONS = ["sales", "customers", "purchases", "vendors", "payments", "finance", "items", "inventory", "projects"]
# The start of the long chain is a valid chain, once its head names its last row. It ends with a block of the index.
LEAVE_A_TENTH = """
    PRAGMA foreign_keys = ON;
    PRAGMA synchronous = OFF;
    UPDATE audit_heads SET (seq, hash, at) = (
        SELECT seq, hash, at FROM audit_log WHERE tenant_id = audit_heads.tenant_id AND seq = 3 * 32768 - 1
    ) WHERE seq > 3 * 32768;
    DELETE FROM audit_log WHERE seq >= 3 * 32768;
    DELETE FROM audit_index WHERE block >= 3;
    DELETE FROM runs WHERE rowid % 10 > 0;
    DELETE FROM held_writes WHERE rowid % 10 > 0;
    VACUUM;
"""

Times = dict[str, float]
"""Microseconds for each item, by what was timed."""


def of_database(original: Path, change: str) -> Times:
    """On a copy that has been through `change`. What takes seconds is run once."""
    with tempfile.TemporaryDirectory(prefix="copy-", dir=original.parent) as name:
        data, file, restored = (Path(name) / part for part in ("data", "backup", "restored"))
        with closing(sqlite3.connect(shutil.copytree(original, data) / "plure.db")) as database:
            database.executescript(change)
            (rows,) = database.execute("SELECT count(*) FROM audit_log").fetchone()
            (runs,) = database.execute("SELECT count(*) FROM runs").fetchone()
        seconds = {}
        with served(data) as demo:
            client, settings = demo.sign_in(), commands.settings(demo)
            (usage_ms,) = milliseconds([(client, demo.home + pages.ON_ALL_THE_DATA)])
            for extension in ("jsonl", "csv"):
                began = time.perf_counter()
                export(demo, client, extension, rows // 2)
                seconds[f"The audit log's export as `.{extension}`"] = time.perf_counter() - began
            seconds["`plure audit verify`"] = commands.seconds(settings, "audit", "verify")
            seconds["`plure doctor`"] = commands.seconds(settings, "doctor")
            seconds["`plure backup`"] = commands.seconds(settings, "backup", file)
        seconds["`plure restore`"] = commands.seconds({"PLURE_DATA_DIR": str(restored)}, "restore", file)
        of_runs = {"`plure rotate-key`": commands.seconds(settings, "rotate-key"), "The page `Usage`": usage_ms / 1000}
    counted = [("an audit row", rows, seconds), ("a run", runs, of_runs)]
    return {f"{what}, {noun}": each / count * 1e6 for noun, count, times in counted for what, each in times.items()}


def per_item(watch: Stopwatch, noun: str, count: int) -> Times:
    return {f"{what}, {noun}": watch.milliseconds(what) / count * 1000 for what in watch.seconds}


def tree(size: int) -> dict[str, str]:
    """A root, and agents right below it whose limits all differ."""

    def file(number: int) -> str:
        kept = [f"bc_{name}" for bit, name in enumerate(SECTIONS) if number >> bit & 1]
        return f"name: Leaf {size} {number}\nparent: Tree {size}\naccess: {{skills: {{bc: {json.dumps(kept)}}}}}\n"

    return {f"agents/{number}.yaml": file(number) if number else f"name: Tree {size}\n" for number in range(size)}


def of_tree(demo: Demo, size: int) -> Times:
    Routes(demo.api(), Stopwatch()).confirmed("POST /v1/ai/import", {"files": tree(size)})
    watch, root = Stopwatch(), demo.agent_id(f"Tree {size}")
    api, narrowing = Routes(demo.api(), watch), {"updates": {"skills": ["bc_sales"]}, "dry_run": True}
    staff = Person(demo.sign_in("staff"), watch)
    clone = f"/platform/tenants/{demo.facts['tenant']}/agents/{root}/clone?sub_agents=on&into=sample-{{}}"
    for number in range(ROUNDS):
        api("PATCH /v1/ai/agents/{agent_id}", narrowing, note=" with a whole tree's diff", agent_id=root)
        files = api("GET /v1/ai/export", query=f"?agent_id={root}", note=" of a tree")["files"]
        api("POST /v1/ai/import", {"files": files, "dry_run": True}, note=", the plan of that export")
        staff.does("Cloning a tree", clone.format(size // 5 + number), "clone")
    return per_item(watch, "an agent", size)


def of_tenants(demo: Demo, had: int, count: int) -> Times:
    client, watch = demo.sign_in("staff"), Stopwatch()
    create = client.page("/platform").form("create")
    for number in range(had, count):
        client.fill_in(create, tenant_name=f"Sample {number}", email="first@sample.example")
    staff = Person(client, watch)
    for number in range(ROUNDS):
        typed = {"intent": "preview", "description": f"Sample {count} {number}."}
        preview = staff.does("A system agent's preview", "/platform/system-agents/wms", "publish", **typed)
        staff.does("Publishing a system agent", preview, "publish", intent="publish")
    return per_item(watch, "a tenant", count)


def measure(report: Report, originals: Originals) -> None:
    pairs = [(of_database(originals.large, ""), of_database(originals.large, LEAVE_A_TENTH))]
    with fresh(originals.large) as demo:
        pairs.append((of_tree(demo, TREES[0]), of_tree(demo, TREES[1])))
    with fresh(originals.small) as demo:
        few = of_tenants(demo, 2, TENANTS[0])
        pairs.append((of_tenants(demo, *TENANTS), few))
    report.section("Work on all the data, time for each item", "At full size", "At a tenth")
    for full, tenth in pairs:
        for what in full:
            report.row(what, full[what], tenth[what], "µs", TIMES_PER_ITEM)
