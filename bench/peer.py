"""The large demo's heaviest work beside ContextForge's admin page."""

import statistics

import contextforge
from crawl import Kind
from demo import LARGEST_ROOT, Demo, Originals, fresh, served
from pages import idle_megabytes
from processes import megabytes
from report import Report, milliseconds, slowest
from web import Client, Failure

AGENTS_TRIED = 8
RESTARTS = 7


def urls(client: Client, path: str, kind: Kind) -> list[str]:
    found = [target for target, _ in client.page(path).links if Kind.of(target) == kind]
    if not found:
        raise Failure(f"{path} has no link to {kind}")
    return found


def heaviest(client: Client, home: str) -> dict[str, tuple[list[str], float]]:
    """For each row, the pages of which the slowest counts, and the share of ContextForge's time that it may take."""
    agents, explainer = f"{home}/agents", f"{home}/explain"
    root = client.page(f"{agents}?q={LARGEST_ROOT.replace(' ', '+')}").link(LARGEST_ROOT)
    editors = urls(client, f"{agents}?q=a", Kind("/t/{tenant}/agents/{id}", ""))[-AGENTS_TRIED:]
    explained = [f"{explainer}?agent={editor.rpartition('/')[2]}" for editor in (root, *editors)]
    return {
        "Agent list": ([agents], 0.1),
        "Agent editor": ([root, *editors], 0.1),
        "Explainer: what a person can do": (explained, 0.2),
        "Explainer: who can reach an area": ([f"{explainer}/who?level={level}" for level in ("read", "write")], 0.2),
    }


def after_restart(demo: Demo, signed_in: Client, review: str) -> tuple[float, float]:
    """The time to start, and to open the review on a server that has not yet worked out its diff."""
    with served(demo.data) as restarted:
        client = Client(restarted.server.port)
        client.cookies = signed_in.cookies
        client.get(f"{demo.home}/agents")  # Loads the tenant's policy, as any first page does.
        reply = client.get(review)
    if b"Agents affected" not in reply.body:
        raise Failure(f"{review} shows no access diff")
    return restarted.server.start_s * 1000, reply.seconds * 1000


def measure(report: Report, originals: Originals) -> None:
    with fresh(originals.large) as demo, contextforge.running(originals.large.parent) as peer:
        # Before its admin page is opened, which only adds to it. Ours is read after our pages.
        peer_memory = megabytes(peer.server.pid)
        client = demo.sign_in()
        rows = heaviest(client, demo.home)
        ours = [slowest([(client, path) for path in paths]) for paths, _ in rows.values()]
        *times, admin_page = milliseconds([*ours, (peer.administrator, contextforge.ADMIN_PAGE)])
        review = client.page(f"{demo.home}/studio").link(LARGEST_ROOT)
        restarts = [after_restart(demo, client, review) for _ in range(RESTARTS)]
        start, diff = (statistics.median(each) for each in zip(*restarts, strict=True))

        report.section(f"Beside ContextForge {contextforge.VERSION}", "Large demo", "ContextForge")
        for (what, (_, share)), time in zip(rows.items(), times, strict=True):
            report.row(what, time, admin_page, "ms", share)
        report.row("Access diff of the 500-agent tree, first opening", diff, admin_page, "ms", 1)
        report.row("Idle memory", idle_megabytes(demo), peer_memory, "MB", 0.2)
        report.row("Time to start", start, peer.server.start_s * 1000, "ms", 0.2)
