"""Limits on knowledge files and on imports."""

import time

from stress.callers import Answer, Browser, Script, rows
from stress.limits import samples
from stress.limits.samples import MB
from stress.limits.trial import Trial
from web import Failure

INDEXING_S = 120
PENDING = "SELECT 1 FROM knowledge_entries WHERE due_at IS NOT NULL"


def knowledge(trial: Trial) -> None:
    browser = Browser(trial.demo)
    tab = f"agents/{Script(trial.demo).agents()[0]}/knowledge"

    def index(name: str, content: bytes) -> Answer:
        """A file counts as accepted once it can be searched."""
        began = time.monotonic()
        if not (upload := browser.post(browser.page(tab).form("upload"), {}, content, name)).is_accepted:
            return upload
        while rows(trial.demo, PENDING):
            if time.monotonic() - began > INDEXING_S:
                raise Failure(f"{name} was not indexed")
            time.sleep(0.1)
        is_ready = rows(trial.demo, f"SELECT status FROM knowledge_entries WHERE title = '{name}'") == [("ready",)]
        return Answer(is_ready, 200, browser.visit(tab).text, time.monotonic() - began)

    def text(size: int) -> Answer:
        return index(f"sample-{size}.txt", samples.prose(size))

    under = "2,000", lambda: index("long.pdf", samples.pdf(2_000))
    over = "20,000", lambda: index("longer.pdf", samples.pdf(20_000))
    trial.size("Bytes of a knowledge file", text, 50 * MB, 200 * MB, "50 MB")
    trial.limit("Pages of a knowledge file", under, over, "2000 pages", leaves_trace=True)


def imports(trial: Trial) -> None:
    script, browser = Script(trial.demo), Browser(trial.demo)
    bomb = samples.import_unpacking_to(1_000 * MB)

    def plan(archive: bytes) -> Answer:
        return script.send("/v1/ai/import", samples.dry_run(archive))

    def upload(page: str, content: bytes, name: str) -> Answer:
        return browser.post(browser.page(page).form("upload"), {}, content, name)

    def on_page(size: int) -> Answer:
        return upload("agents/transfer", samples.import_of(size), "sample.zip")

    def people(size: int) -> Answer:
        lines = [f"sample{number}@import.example,".ljust(999, "x") for number in range(size // 1_000 - 1)]
        return upload("people/import", "\n".join(["Email,Notes", *lines]).encode(), "sample.csv")

    # In Base64, 20 MB take 27 MiB.
    trial.size("Bytes of an import, by API", lambda size: plan(samples.import_of(size)), 20 * MB, 100 * MB, "27 MiB")
    trial.size("Bytes of an import, on its page", on_page, 20 * MB, 100 * MB, "20 MB")
    trial.size("Bytes of an import of people", people, 20 * MB, 100 * MB, "20 MB")
    under = f"{200 * MB:,}", lambda: plan(samples.import_unpacking_to(200 * MB))
    trial.limit("Bytes of an import, unpacked", under, (f"{1_000 * MB:,}", lambda: plan(bomb)), "200 MB")
