"""Every page of the large demo against the small demo's, a first visit's size, and idle memory."""

import time
from collections import defaultdict
from collections.abc import Iterator

from crawl import Kind, crawl
from demo import Demo, Originals, fresh
from processes import megabytes
from report import Report, Request, Row, milliseconds, slowest
from sizes import TIMES_SMALL
from tools import waiting_write
from web import Client, Failure

# It sums every run of 30 days, so it is under `growth`.
ON_ALL_THE_DATA = "/studio/usage"
FIRST_VISIT_KB = 250
IDLE_MB = 60
# The server gives back freed memory once it has rested for two to four seconds.
SETTLE_S = 5
# Browsers ask for Brotli, which is smaller, only over HTTPS and on localhost.
COMPRESSED = {"Accept-Encoding": "gzip"}


def find_pages(demo: Demo) -> dict[Kind, list[Request]]:
    """What a visitor, an administrator and staff can reach. Each kind is opened by the first of them who finds it."""
    found: dict[Kind, list[Request]] = {}
    waiting_write(demo, "The small demo has none of its own")
    for client in (Client(demo.server.port), demo.sign_in("admin"), demo.sign_in("staff")):
        for kind, urls in crawl(client, "/").items():
            found.setdefault(kind, [(client, url) for url in urls])
    return found


def compare(small: dict[Kind, list[Request]], large: dict[Kind, list[Request]]) -> Iterator[Row]:
    """One row for each route: the view of it that has the worst ratio."""
    routes = defaultdict(list)
    for kind in sorted(large):
        if not kind.route.endswith(ON_ALL_THE_DATA):
            routes[kind.route].append(kind)
    for route, kinds in routes.items():
        # The small demo has no second page of a list, for one. Such a view is held to the plain page.
        plain = min((kind for kind in small if kind.route == route), default=None)
        if plain is None:
            raise Failure(f"no link in the small demo leads to {route}")
        pairs = [(slowest(large[kind]), slowest(small.get(kind, small[plain]))) for kind in kinds]
        times = milliseconds([request for pair in pairs for request in pair])
        kind, measured, reference = max(zip(kinds, times[::2], times[1::2], strict=True), key=lambda x: x[1] / x[2])
        yield f"`{kind}`", measured, reference


def kilobytes(client: Client, path: str) -> float:
    reply = client.get(path, COMPRESSED)
    return (len(reply.headers.as_bytes()) + len(reply.body)) / 1000


def first_visit(requests: list[Request]) -> float:
    """The heaviest page, with all that it loads."""
    client, path = max(requests, key=lambda request: kilobytes(*request))
    assets = client.page(path).assets
    if not any(asset.endswith(".wasm") for asset in assets):
        raise Failure("this build has no wasm, so a first visit would look too small")
    return sum(kilobytes(client, each) for each in (path, *assets))


def idle_megabytes(demo: Demo) -> float:
    time.sleep(SETTLE_S)
    return megabytes(demo.server.pid)


def measure(report: Report, originals: Originals) -> None:
    with fresh(originals.small) as small, fresh(originals.large) as large:
        at_start = idle_megabytes(large)
        pages = find_pages(large)
        requests = [request for each in pages.values() for request in each]
        report.worst("pages", list(compare(find_pages(small), pages)), TIMES_SMALL)
        report.section("Size", "Large demo", "Limit")
        report.row(
            f"First visit to the heaviest of {len(requests)} pages", first_visit(requests), FIRST_VISIT_KB, "KB", 1
        )
        report.row("Idle memory after start", at_start, IDLE_MB, "MB", 1)
        report.row("Idle memory after all those pages", idle_megabytes(large), IDLE_MB, "MB", 1)
