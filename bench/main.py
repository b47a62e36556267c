"""Measures plure against its speed targets on loopback, and prints Markdown. Exits with 1 if one is missed."""

import argparse
import fcntl
import http.client
import os
import platform
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from datetime import date
from pathlib import Path

import api
import audit
import calls
import commands
import erp
import forms
import gateway
import growth
import knowledge
import pages
import peer
import people
import postgres
import runs
import tools
from demo import Originals
from report import Report
from web import Failure

Part = Callable[[Report, Originals], None]
PARTS: dict[str, Part] = {
    "calls": calls.measure,
    "gateway": gateway.measure,
    "pages": pages.measure,
    "contextforge": peer.measure,
    "erp": erp.measure,
    "audit": audit.measure,
    "forms": forms.measure,
    "tools": tools.measure,
    "api": api.measure,
    "commands": commands.measure,
    "growth": growth.measure,
    "postgres": postgres.measure,
    "knowledge": knowledge.measure,
    "import": people.measure,
    "runs": runs.measure,
}


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    processor = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"
    return f"{processor}, {memory:.0f} GiB of memory, Linux, load average {os.getloadavg()[0]:.1f} at the start"


def run(parts: list[Part], all_rows: bool) -> Report:
    folder = Path(os.environ["PLURE_BENCH_CACHE"])
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(f"another run is using {folder}") from None
        print(f"Measured on {date.today()}: {machine()}.", flush=True)
        report, originals = Report(all_rows), Originals.prepare(folder)
        for part in parts:
            part(report, originals)
    report.conclude()
    return report


def main() -> int:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", choices=PARTS, help="%(choices)s; all if none is named")
    parser.add_argument("--all-rows", action="store_true", help="print every row of a long table, not only the worst")
    arguments = parser.parse_args()
    return exit_status(parser.prog, [PARTS[name] for name in arguments.parts or PARTS], arguments.all_rows)


def exit_status(program: str, parts: list[Part], all_rows: bool = False) -> int:
    # So that the servers are stopped however the run ends.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        return 1 if run(parts, all_rows).missed else 0
    except KeyboardInterrupt:
        return 130
    except (Failure, OSError, http.client.HTTPException, subprocess.CalledProcessError) as cause:
        print(f"{program}: {cause}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
