"""Puts plure under stress on loopback, and prints Markdown. Exits with 1 if it does not hold."""

import argparse
import sys

from main import Part, exit_status
from stress import fairness, limits, soak

PARTS: dict[str, Part] = {
    "soak": lambda report, originals: soak.measure(report, originals, arguments.seconds),
    "limits": limits.measure,
    "fairness": fairness.measure,
}

parser = argparse.ArgumentParser("scripts/stress", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", choices=PARTS, help="%(choices)s; all if none is named")
parser.add_argument("--seconds", type=int, default=600, help="how long the soak lasts (default: %(default)s)")
arguments: argparse.Namespace = parser.parse_args()
if arguments.seconds < soak.SHORTEST_S:
    parser.error(f"the soak needs at least {soak.SHORTEST_S} seconds")
sys.exit(exit_status(parser.prog, [PARTS[name] for name in arguments.parts or PARTS]))
