"""Searching an agent's 50 long documents, beside recalling from 500 memory entries."""

import itertools
import os
import random
import re
import time

from calls import QUERIES, SECONDS, medians, ours
from demo import Demo, Originals, fresh
from load import CONNECTIONS, Session
from report import Report
from web import Failure

SEARCH = "plure_search_knowledge"
DOCUMENTS, WORDS = 50, 40_000
"""Each is about a hundred pages."""
VOCABULARY = 30_000
TIMES_RECALL = 10
INDEXING_S = 600


def vocabulary(chance: random.Random) -> list[str]:
    syllables = [start + vowel for start in "bcdfglmnprstv" for vowel in "aeiou"]
    return ["".join(chance.choices(syllables, k=chance.randint(2, 4))) for _ in range(VOCABULARY)]


def upload(demo: Demo, words: list[str], chance: random.Random) -> None:
    """Gives the agent that the token is locked to its documents, whose words follow Zipf's law, and publishes it."""
    client = demo.sign_in()
    links = client.page(f"{demo.home}/search?q=WMS").links
    agent = next(path for path, text in links if re.match(r"WMS(?! [AB])", text.strip()) and "/agents/" in path)
    tab = f"{agent}/knowledge"
    weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(VOCABULARY)))
    for number in range(DOCUMENTS):
        text = chance.choices(words, cum_weights=weights, k=WORDS)
        paragraphs = "\n\n".join(" ".join(text[at : at + 60]) + "." for at in range(0, WORDS, 60))
        client.submit(client.page(tab).form("upload"), {}, paragraphs.encode(), f"sample-{number}.txt")
    deadline = time.monotonic() + INDEXING_S
    while client.page(tab).html.count(">Indexed<") < DOCUMENTS:
        if time.monotonic() > deadline:
            raise Failure("the documents were not indexed")
        time.sleep(0.5)
    client.submit(client.page(client.page(tab).link("Review and publish")).form("decide"), {"intent": "publish"})


def measure(report: Report, originals: Originals) -> None:
    chance = random.Random(0)
    words = vocabulary(chance)
    # A word that most passages have, two that some have, and a rare one.
    ranges = [(0, 10), (50, 500), (500, 5_000), (5_000, VOCABULARY)]
    queries = [{"query": " ".join(words[chance.randrange(*ranks)] for ranks in ranges)} for _ in range(50)]
    with fresh(originals.large) as demo:
        upload(demo, words, chance)
        os.sync()
        session = Session(demo.server, "/bc", demo.facts["tokens"]["bc_pinned_wms"])
        # The first search after a start reads every passage.
        session.send({"id": 2, "method": "tools/call", "params": {"name": SEARCH, "arguments": queries[0]}})
        search, recall = medians(
            [
                lambda: session.load(SEARCH, queries, '"source":"sample-', SECONDS),
                ours(demo, "plure_recall", [{"query": query} for query in QUERIES], "Cut-off time of"),
            ]
        )
    report.section(f"Knowledge, at {CONNECTIONS} connections", f"`{SEARCH}`", "`plure_recall`")
    what = f"Time a call, over {DOCUMENTS} documents of {WORDS:,} words"
    report.row(what, 1e6 / search.per_second, 1e6 / recall.per_second, "µs", TIMES_RECALL)
