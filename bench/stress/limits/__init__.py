"""Each limit, just under and far over, and many large requests at once, with the server's memory capped."""

import http.client
import resource
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from demo import Originals, fresh
from processes import megabytes
from report import Report
from stress import verdicts
from stress.limits import counts, crowds, files, sizes
from stress.limits.trial import QUICK_S, Trial
from stress.stand_ins import MailSink, Upstream
from web import Failure

CAP_GIB = 1.5
UNDRIVEN = {
    "60 seconds to extract a file": "a_pdf_past_the_limit_on_time_or_memory_ends_only_its_own_process",
    "60 minutes of a run": "a_run_ends_after_an_hour_of_work",
}

Group = Callable[[Trial], None]
LIMITS: list[Group] = [
    sizes.bodies,
    sizes.queries,
    sizes.upstream,
    sizes.texts,
    files.knowledge,
    files.imports,
    counts.email,
    counts.webhooks,
    counts.rates,
    counts.waiting,
    counts.steps,
]
CROWDS: list[Group] = [crowds.of_calls, crowds.of_replies, crowds.of_imports, crowds.of_knowledge]


@contextmanager
def capping_children() -> Iterator[None]:
    """As `ulimit -d` does. A process that needs more is refused the memory, which ends plure."""
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (int(CAP_GIB * 2**30), before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


def try_group(report: Report, originals: Originals, group: Group) -> float:
    """On a server of its own, with the default rates. Gives that server's peak memory."""
    with Upstream() as upstream, MailSink() as sink, ExitStack() as stack:
        settings = {"PLURE_CALLS_PER_MINUTE": "", "PLURE_SMTP_URL": sink.url}
        with capping_children():
            demo = stack.enter_context(fresh(originals.small, "--upstream", upstream.url, **settings))
        try:
            group(Trial(report, demo, upstream, sink))
        except (Failure, OSError, http.client.HTTPException) as cause:
            last_words = demo.server.log.read_text()[-300:]
            verdicts.row(report, [f"The rest of `{group.__name__}`"], [str(cause), f"the log ends {last_words!r}"])
        return megabytes(demo.server.pid, "VmHWM")


def measure(report: Report, originals: Originals) -> None:
    title = f"Limits, with the server's memory capped at {CAP_GIB} GiB"
    verdicts.section(title, "Limit", "Accepted", "Refused", "After", "The refusal names")
    peak = max(try_group(report, originals, group) for group in LIMITS)
    print(f"\nEach refusal may take {QUICK_S} s. Resident memory peaked at {peak:,.0f} MB. Left to Rust tests:\n")
    print("\n".join(f"- {limit}: `{test}`" for limit, test in UNDRIVEN.items()))
    verdicts.section("Many at once, under the same cap", "What", "Served", "Refused", "Slowest", "Peak memory")
    for group in CROWDS:
        try_group(report, originals, group)
