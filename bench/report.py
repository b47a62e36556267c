"""Timing, and the tables of figures against their targets."""

import statistics
from collections.abc import Sequence

from web import Client

ROUNDS = 21
# Enough to tell which of many requests are the slow ones.
SCREENING_ROUNDS = 3
WORST_SHOWN = 5

Request = tuple[Client, str]
Row = tuple[str, float, float]
"""What was timed, its figure, and the figure that it is compared with."""


def samples(requests: Sequence[Request], rounds: int) -> list[tuple[float, ...]]:
    """The requests take turns, so that a busy moment slows them all alike."""
    times = [[client.get(path).seconds * 1000 for client, path in requests] for _ in range(rounds)]
    return list(zip(*times, strict=True))


def milliseconds(requests: Sequence[Request]) -> list[float]:
    """The median time of each, after one round to warm up."""
    return [statistics.median(times[1:]) for times in samples(requests, ROUNDS + 1)]


def slowest(requests: Sequence[Request]) -> Request:
    """By each one's best time, which noise affects least."""
    if len(requests) == 1:
        return requests[0]
    best = [min(times) for times in samples(requests, SCREENING_ROUNDS)]
    return requests[best.index(max(best))]


class Report:
    """Prints Markdown tables as the figures come in."""

    def __init__(self, all_rows: bool = False) -> None:
        self.all_rows = all_rows
        self.checked = 0
        self.missed: list[str] = []

    def section(self, title: str, measured: str, reference: str, bound: str = "At most") -> None:
        print(f"\n### {title}\n\n| What | {measured} | {reference} | Ratio | {bound} | Result |")
        print("|---|--:|--:|--:|--:|---|")

    def row(self, what: str, measured: float, reference: float, unit: str, at_most: float | None) -> None:
        """Without `at_most` the figure is for information."""
        ratio = measured / reference
        target = "|" if at_most is None else self.judge(what, ratio, at_most, ratio <= at_most)
        figures = " | ".join(f"{value:,.{2 if value < 10 else 1}f} {unit}" for value in (measured, reference))
        print(f"| {what} | {figures} | {ratio:.{3 if ratio < 0.2 else 2}f} | {target} |", flush=True)

    def worst(self, noun: str, rows: list[Row], at_most: float) -> None:
        """A table of times on both demos. Every row counts, and only the worst few and the misses are printed."""
        self.section(f"{len(rows)} {noun}{'' if self.all_rows else ', the slowest'}", "Large demo", "Small demo")
        for place, (what, large, small) in enumerate(sorted(rows, key=lambda row: row[2] / row[1])):
            if self.all_rows or place < WORST_SHOWN or large / small > at_most:
                self.row(what, large, small, "ms", at_most)
            else:
                self.checked += 1

    def rate(self, what: str, measured: float, reference: float, at_least: float) -> None:
        ratio = measured / reference
        target = self.judge(what, ratio, at_least, ratio >= at_least)
        print(f"| {what} | {measured:,.0f} | {reference:,.0f} | {ratio:.2f} | {target} |", flush=True)

    def judge(self, what: str, ratio: float, target: float, is_met: bool) -> str:
        self.checked += 1
        if not is_met:
            self.missed.append(f"{what}: {ratio:.3g}, for a target of {target:g}")
        return f"{target:g} | {'met' if is_met else '**MISSED**'}"

    def conclude(self) -> None:
        print(f"\n{self.checked - len(self.missed)} of {self.checked} targets met.")
        if self.missed:
            print("\n" + "\n".join(f"- Missed: {what}" for what in self.missed))
