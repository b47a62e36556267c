"""Tables whose rows hold or do not, with no ratio."""

from report import Report


def section(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} | Result |\n{'|---' * (len(columns) + 1)}|")


def row(report: Report, cells: list[str], faults: list[str]) -> None:
    report.checked += 1
    if faults:
        report.missed.append(f"{cells[0]}: {'; '.join(faults)}")
    print(f"| {' | '.join(cells)} | {'**MISSED**' if faults else 'met'} |", flush=True)
