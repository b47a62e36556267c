"""Importing people into the large demo: the upload, the preview and the confirmation together."""

import statistics
import time

from demo import Originals, fresh
from report import Report
from web import Failure

FEW, MANY = 5_000, 50_000
TIMES_FEW = 12
ROUNDS = 3
ROLES_USED = 20


def import_seconds(originals: Originals, count: int) -> float:
    with fresh(originals.large) as demo:
        client = demo.sign_in()
        links = client.page(f"{demo.home}/roles?q=team").links
        roles = [name for _, name in links if name.endswith(" team")][:ROLES_USED]
        if not roles:
            raise Failure("the large demo lists no team's role")
        rows = (f"sample{n}@import.example,Sample Person {n},Member,{roles[n % len(roles)]}\n" for n in range(count))
        file = ("Email,Name,Standing,Roles\n" + "".join(rows)).encode()
        upload = client.page(f"{demo.home}/people/import").form("upload")

        began = time.perf_counter()
        preview = client.page(client.submit(upload, {}, file))
        client.submit(preview.form("confirm"), {})
        seconds = time.perf_counter() - began
    if f"{count} people will be invited" not in preview.html.replace(",", ""):
        raise Failure(f"the import did not invite {count} people")
    return seconds


def measure(report: Report, originals: Originals) -> None:
    rounds = [[import_seconds(originals, count) for count in (MANY, FEW)] for _ in range(ROUNDS)]
    many, few = (statistics.median(times) for times in zip(*rounds, strict=True))
    report.section("Importing people", f"{MANY:,}", f"{FEW:,}")
    report.row("Upload, preview and confirm", many, few, "s", TIMES_FEW)
