"""Each of `plure`'s commands on both demos, but for those that go through all the data."""

import itertools
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from demo import Demo, Originals, binary, served
from processes import free_port, serving
from report import Report
from sizes import Stopwatch, compare, require_cases
from web import TIMEOUT_S, Failure

# These are under `growth`.
ON_ALL_THE_DATA = ("backup", "restore", "doctor", "rotate-key")
PLAN_HAS_CHANGES = 3


def settings(demo: Demo) -> dict[str, str]:
    address = f"127.0.0.1:{demo.server.port}"
    remote = {"PLURE_URL": f"http://{address}", "PLURE_API_KEY": demo.facts["api_key"]}
    return {"PLURE_ADDR": address, "PLURE_DATA_DIR": str(demo.data)} | remote


def seconds(environment: dict[str, str], *arguments: str | Path, status: int = 0) -> float:
    began = time.perf_counter()
    ended = subprocess.run([binary(), *arguments], env=environment, capture_output=True, text=True, timeout=TIMEOUT_S)
    if ended.returncode != status:
        raise Failure(f"plure {arguments[0]} exited with {ended.returncode}:\n{(ended.stdout + ended.stderr)[-2000:]}")
    return time.perf_counter() - began


def listed() -> list[str]:
    usage = subprocess.run([binary(), "--help"], env={}, capture_output=True, text=True, check=True).stdout
    return re.findall(r"^  (?!help )([a-z][a-z-]+) ", usage, re.MULTILINE)


def script(demo: Demo, watch: Stopwatch) -> Iterator[None]:
    def run(what: str, *arguments: str | Path, status: int = 0) -> None:
        watch.seconds[f"`plure {what}`"].append(seconds(settings(demo), *what.split(), *arguments, status=status))

    email = demo.facts["accounts"]["reviewer"]["email"]
    for number in itertools.count():
        with tempfile.TemporaryDirectory() as folder:
            run("export --agent", "Quotes", folder)
            file = next(Path(folder).glob("agents/**/quotes.yaml"))
            file.write_text(re.sub("(?m)^description: .*", f"description: Sample {number}.", file.read_text()))
            run("plan", folder, status=PLAN_HAS_CHANGES)
            run("apply", folder)
        run("audit verify --tenant", demo.facts["other_tenant"])
        run("reset-password", email)
        run("reset-second-factor", email)
        port = free_port()
        with serving([binary(), "serve"], settings(demo) | {"PLURE_ADDR": f"127.0.0.1:{port}"}, port, "/readyz") as it:
            watch.seconds["`plure serve` until ready"].append(it.start_s)
        with served(demo.data) as again:
            watch.seconds["`plure demo` until ready"].append(again.server.start_s)
        require_cases(listed(), [*ON_ALL_THE_DATA, *(what.replace("`", "").split()[1] for what in watch.seconds)])
        yield


def measure(report: Report, originals: Originals) -> None:
    compare(report, originals, "commands", script)
