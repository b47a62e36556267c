"""Doing the same things on the large demo and on the small one, and comparing the time of each."""

import os
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from demo import Demo, Originals, fresh
from report import Report
from web import Failure, Reply

TIMES_SMALL = 3
ROUNDS = 9


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def __call__(self, what: str, reply: Reply) -> Reply:
        self.seconds[what].append(reply.seconds)
        return reply

    def milliseconds(self, what: str) -> float:
        """The median, less the first time, which warms up."""
        return statistics.median(self.seconds[what][1:]) * 1000


Script = Callable[[Demo, Stopwatch], Iterator[None]]
"""Sets itself up, then does one round before each `yield`."""


def require_cases(listed: Iterable[str], timed: Iterable[str]) -> None:
    if missing := set(listed) - set(timed):
        raise Failure(f"the benchmark has no case for {', '.join(sorted(missing))}")


def compare(report: Report, originals: Originals, noun: str, script: Script, **settings: str) -> None:
    on_large, on_small = Stopwatch(), Stopwatch()
    with fresh(originals.large, **settings) as large, fresh(originals.small, **settings) as small:
        os.sync()
        # They take turns, so that a busy moment slows both alike.
        for _ in zip(range(ROUNDS + 1), script(large, on_large), script(small, on_small), strict=False):
            pass
    rows = [(what, on_large.milliseconds(what), on_small.milliseconds(what)) for what in on_large.seconds]
    report.worst(noun, rows, TIMES_SMALL)
