"""What must hold on each side of a limit, and under a crowd."""

import hashlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from demo import Demo
from processes import megabytes
from report import Report
from stress import verdicts
from stress.callers import Answer, Script, rows
from stress.stand_ins import MailSink, Upstream

QUICK_S = 3
# What a refusal must leave as it was. The audit log, sessions and a connection's health do change.
WHOLE_TABLES = "agents agent_emails clients drafts held_writes people_imports roles skills tool_lists"
STORED = [
    *(f"* FROM {table}" for table in WHOLE_TABLES.split()),
    *(f"rowid FROM {table}" for table in ("import_sources", "knowledge_entries", "memory_entries", "users")),
    "id FROM runs WHERE kind != 'schedule'",
]


def all_accepted(answers: Iterable[Answer]) -> Answer:
    """The first that is not accepted, or else the slowest."""
    return max(answers, key=lambda answer: (not answer.is_accepted, answer.seconds))


def all_refused(answers: Iterable[Answer]) -> Answer:
    return max(answers, key=lambda answer: (not answer.is_refusal, answer.seconds))


@dataclass
class Trial:
    report: Report
    demo: Demo
    upstream: Upstream
    sink: MailSink

    def stored(self) -> str:
        found = [rows(self.demo, f"SELECT {what}") for what in STORED]
        return hashlib.sha256(repr((found, self.sink.received)).encode()).hexdigest()

    def unless_ready(self) -> list[str]:
        return [] if Script(self.demo).send("/readyz").is_accepted else ["the server no longer answers"]

    def size(self, what: str, send: Callable[[int], Answer], under: int, over: int, naming: str) -> None:
        self.limit(what, (f"{under:,}", lambda: send(under)), (f"{over:,}", lambda: send(over)), naming)

    def count(self, what: str, send: Callable[[int], Answer], limit: int, used: int, naming: str) -> None:
        """`send` is given a new number each time. After the limit come as many again."""
        under = f"{limit:,}", lambda: all_accepted(map(send, range(used, limit)))
        self.limit(what, under, (f"{limit:,} more", lambda: all_refused(map(send, range(limit, 2 * limit)))), naming)

    def limit(
        self,
        what: str,
        under: tuple[str, Callable[[], Answer]],
        over: tuple[str, Callable[[], Answer]],
        naming: str,
        leaves_trace: bool = False,
    ) -> None:
        """With `leaves_trace`, what is past the limit is meant to be kept and marked, as a stopped run is."""
        accepted = under[1]()
        before = self.stored()
        refused = over[1]()
        checks = {
            f"{under[0]} was answered with {accepted}": accepted.is_accepted,
            f"{over[0]} was answered with {refused}": refused.is_refusal and naming in refused.text,
            f"the refusal took {refused.seconds:.1f} s": refused.seconds <= QUICK_S,
            "the refusal changed something": leaves_trace or self.stored() == before,
        }
        faults = [fault for fault, holds in checks.items() if not holds] + self.unless_ready()
        cells = [what, under[0], over[0], f"{refused.seconds * 1000:,.0f} ms", f"“{naming}”"]
        verdicts.row(self.report, cells, faults)

    def crowd(self, what: str, count: int, send: Callable[[int], Answer], refusal: str | None = None) -> None:
        """Each is served, or with `refusal` refused in those words. All but one may be told to come back instead."""
        pid = self.demo.server.pid
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # Starts the peak afresh.
        with ThreadPoolExecutor(count) as threads:
            answers = list(threads.map(send, range(count)))
        judged = [each for each in answers if not (each.is_refusal and "under way at once" in each.text)]
        wrong = [it for it in judged if not (it.is_refusal and refusal in it.text if refusal else it.is_accepted)]
        faults = [f"{len(wrong)} were answered like {each}" for each in wrong[:1]] if judged else ["all were put off"]
        served, refused = sum(each.is_accepted for each in answers), sum(each.is_refusal for each in answers)
        figures = [f"{max(each.seconds for each in answers):.1f} s", f"{megabytes(pid, 'VmHWM'):,.0f} MB"]
        verdicts.row(
            self.report, [f"{count} {what}", str(served), str(refused), *figures], faults + self.unless_ready()
        )
