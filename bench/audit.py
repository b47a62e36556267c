"""The million-row audit log: its pages under every filter, and the memory that export and verify need."""

import itertools
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

from demo import Demo, Originals, binary, fresh
from processes import megabytes, peak_megabytes
from report import Report, milliseconds, slowest
from web import Client, Failure

ROWS = 1_000_000
TIMES_SMALL = 3
# "Constant": the log is over 10,000 times as long, and the small one does not fill even one batch.
MEMORY_TIMES_SMALL = 2
PLACES = {"latest page": {}, "middle": {"before": str(ROWS // 2)}, "oldest page": {"after": "0"}}

Query = dict[str, str]


def days_ago(count: int) -> str:
    return str(date.today() - timedelta(count))


def filter_values(client: Client, log: str) -> list[dict[str, Query]]:
    """Three settings of all six filters: common values, rare ones, and common ones that never meet."""
    page = client.page(log)
    offered = next(form.choices for form in page.forms if "client" in form.choices)
    for target, _ in page.links:
        if target.startswith(f"{log}?"):
            for name, value in parse_qsl(urlsplit(target).query):
                offered.setdefault(name, []).append(value)

    def setting(position: int, action: str, outcome: str, first_day: int, last_day: int) -> dict[str, Query]:
        values = {name: offered[name][position] for name in ("person", "agent", "client")}
        values |= {"action": action, "outcome": outcome}
        dates = {"from": days_ago(first_day), "to": days_ago(last_day)}
        return {name: {name: value} for name, value in values.items()} | {"dates": dates}

    return [
        setting(0, "memory", "done", 280, 40),
        setting(-1, "draft", "failed", 150, 150),
        setting(0, "draft.commented", "refused", 365, 0),
    ]


def queries(settings: list[dict[str, Query]]) -> dict[str, list[Query]]:
    """By row of the table. Together they are every combination of filters, at each depth."""
    rows: dict[str, list[Query]] = {f"No filter, {name}": [place] for name, place in PLACES.items()}
    for count in range(1, len(settings[0]) + 1):
        for names, setting in itertools.product(itertools.combinations(settings[0], count), settings):
            query = {key: value for name in names for key, value in setting[name].items()}
            row = f"By {names[0]}" if count == 1 else f"{count} filters"
            rows.setdefault(row, []).extend(query | place for place in PLACES.values())
    return rows


def export(demo: Demo, client: Client, extension: str, at_least: int) -> float:
    """The most that the server holds meanwhile."""
    response, lines, peak = client.open(f"{demo.home}/audit.{extension}"), 0, 0.0
    while chunk := response.read(1 << 18):
        lines, peak = lines + chunk.count(b"\n"), max(peak, megabytes(demo.server.pid))
    if response.status != 200 or lines < at_least:
        raise Failure(f"the export as {extension} answered {response.status} with {lines} lines")
    return peak


def verify(demo: Demo) -> float:
    return peak_megabytes([binary(), "audit", "verify"], {"PLURE_DATA_DIR": str(demo.data)})


def measure(report: Report, originals: Originals) -> None:
    with fresh(originals.small) as small, fresh(originals.large) as large:
        in_small, in_large, log = small.sign_in(), large.sign_in(), f"{large.home}/audit"
        # First, while neither server holds more than a sign-in leaves.
        memory = {
            f"Export as {name}": (export(large, in_large, extension, ROWS), export(small, in_small, extension, 2))
            for name, extension in (("JSON Lines", "jsonl"), ("CSV", "csv"))
        }
        memory["`plure audit verify`"] = verify(large), verify(small)

        report.section("Audit log pages", "A million rows", "Small demo's first page")
        for what, each in queries(filter_values(in_large, log)).items():
            request = slowest([(in_large, f"{log}?{urlencode(query)}") for query in each])
            measured, reference = milliseconds([request, (in_small, log)])
            report.row(f"{what}, slowest of {len(each)}" if each[1:] else what, measured, reference, "ms", TIMES_SMALL)
        report.section("Audit log, peak memory", "A million rows", "Small demo")
        for what, (measured, reference) in memory.items():
            report.row(what, measured, reference, "MB", MEMORY_TIMES_SMALL)
