"""What one tenant's flood does to the slowest of another tenant's calls and pages, under default settings."""

import statistics
import time
from collections.abc import Callable

from calls import QUERIES
from demo import Demo, Originals, fresh
from load import Session
from processes import cpu_seconds
from report import Report
from stress.callers import call_message
from stress.flood import CONNECTIONS, Flood
from web import Client, Failure

TIMES_ALONE = 3
# Together they stay within the calls that one person may make in a minute.
TURNS, SAMPLES_A_TURN = 5, 100
PACE_S = 0.01
# A turn ends early if the flood makes each sample take long.
LONGEST_TURN_S = 10
RAMP_S = 0.5
HEAVY_PAGES = ("", "/agents", "/scopes", "/people", "/roles", "/audit", "/explain/who", "/search?q=a", "/memory")
API_ROUTES = ("agents?limit=200", "agents?limit=50", "system-agents", "agents?limit=200", "export")

Probe = Callable[[], float]


def of_calls(demo: Demo) -> Flood:
    session = Session(demo.server, "/bc", demo.facts["tokens"]["bc"])
    calls = [call_message("plure_list_agents", {}), *(call_message("plure_recall", {"query": it}) for it in QUERIES)]
    return Flood(demo.server.port, session.headers, [(session.path, each.decode()) for each in calls])


def of_pages(demo: Demo) -> Flood:
    cookie = "; ".join(f"{name}={value}" for name, value in demo.sign_in().cookies.items())
    headers = {"Cookie": cookie, "Accept": "text/html", "Accept-Encoding": "gzip"}
    return Flood(demo.server.port, headers, [(f"{demo.home}{page}", "") for page in HEAVY_PAGES])


def of_api_requests(demo: Demo) -> Flood:
    headers = {"Authorization": f"Bearer {demo.facts['api_key']}"}
    return Flood(demo.server.port, headers, [(f"/v1/ai/{route}", "") for route in API_ROUTES])


FLOODS = {"tool calls": of_calls, "heavy pages": of_pages, "API requests": of_api_requests}


def probes(demo: Demo) -> dict[str, Probe]:
    """The other tenant's requests. Each gives its time in seconds."""
    session, caller = Session(demo.server, "/bc", demo.facts["tokens"]["other_bc"]), Client(demo.server.port)
    browser, body = demo.sign_in("other_admin"), call_message("plure_current_agent", {})

    def calling() -> float:
        reply = caller.send(session.path, body, session.headers).successful()
        if b'"structuredContent"' not in reply.body:
            raise Failure(f"the other tenant's call was answered with {reply.body[:300]!r}")
        return reply.seconds

    return {"A call": calling, "A page": lambda: browser.get(f"/t/{demo.facts['other_tenant']}/agents").seconds}


def take_turn(probes: dict[str, Probe], samples: dict[str, list[float]]) -> None:
    deadline = time.monotonic() + LONGEST_TURN_S
    for _ in range(SAMPLES_A_TURN):
        for what, probe in probes.items():
            time.sleep(PACE_S)
            samples.setdefault(what, []).append(probe() * 1000)
        if time.monotonic() > deadline:
            break


def settle(demo: Demo) -> None:
    """What is left of a flood must not slow the turn alone, which would flatter the ratio."""
    deadline, before = time.monotonic() + LONGEST_TURN_S, -1.0
    while (now := cpu_seconds(demo.server.pid)) > before + 0.01 and time.monotonic() < deadline:
        before = now
        time.sleep(0.2)


def p99(times: list[float]) -> float:
    return statistics.quantiles(times, n=100, method="inclusive")[-1]


def measure(report: Report, originals: Originals) -> None:
    report.section(f"One tenant's p99, while another floods on {CONNECTIONS} connections", "Flooded", "Alone")
    notes = []
    for name, flood_of in FLOODS.items():
        with fresh(originals.large, PLURE_CALLS_PER_MINUTE="") as demo:
            flood, others = flood_of(demo), probes(demo)
            alone: dict[str, list[float]] = {}
            flooded: dict[str, list[float]] = {}
            for warm_up in others.values():
                warm_up()
            for _ in range(TURNS):
                settle(demo)
                take_turn(others, alone)
                with flood.running():
                    time.sleep(RAMP_S)
                    take_turn(others, flooded)
        if not flood.served:
            raise Failure(f"nothing in the flood of {name} was served")
        for what, times in flooded.items():
            report.row(f"{what}, beside {name}", p99(times), p99(alone[what]), "ms", TIMES_ALONE)
        medians = " and ".join(f"{statistics.median(flooded[it]) / statistics.median(alone[it]):.1f}" for it in others)
        notes.append(
            f"- Of the {name}, {flood.served / flood.seconds:,.0f} a second were served and "
            f"{flood.refused / flood.seconds:,.0f} refused. The medians of {len(times)} calls and as many pages "
            f"beside them were {medians} times those alone."
        )
    print("\n" + "\n".join(notes))
