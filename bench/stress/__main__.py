"""Puts plure under stress on loopback, and prints Markdown. Exits with 1 if it does not hold."""

import argparse
import sys

from main import Part, exit_status
from stress import fairness

PARTS: dict[str, Part] = {"fairness": fairness.measure}

parser = argparse.ArgumentParser("scripts/stress", description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", choices=PARTS, help="%(choices)s; all if none is named")
sys.exit(exit_status(parser.prog, [PARTS[name] for name in parser.parse_args().parts or PARTS]))
