"""Many requests at once, each within its limit or nearly so."""

import time
from uuid import UUID

from stress.callers import AiClient, Answer, Browser, Script, ask, call_message, rows
from stress.limits import samples
from stress.limits.samples import MB
from stress.limits.sizes import MARGIN, MIB, padded_call
from stress.limits.trial import Trial
from stress.stand_ins import ANSWER
from web import Client, Reply


def of_calls(trial: Trial) -> None:
    client, stranger = AiClient(trial.demo, "mcp"), Script(trial.demo, "none")
    large, dense = padded_call(4 * MIB), call_message(ANSWER, {"list": [{"a": 0}] * 124_990})
    trial.crowd("calls of 4 MiB", 32, lambda _: client.post(large))
    trial.crowd("calls of 250,000 values", 32, lambda _: client.post(dense))
    trial.crowd("calls of 4 MiB with no valid token", 300, lambda _: stranger.send("/mcp", large), "token")


def of_replies(trial: Trial) -> None:
    client = AiClient(trial.demo, "mcp")
    trial.crowd("replies of 16 MiB from upstream", 32, lambda _: client.call(ANSWER, bytes=16 * MIB - MARGIN))
    trial.crowd("replies of 1,000,000 values", 16, lambda _: client.call(ANSWER, numbers=999_980))


def of_imports(trial: Trial) -> None:
    script, browser = Script(trial.demo), Browser(trial.demo)
    people, row = browser.page("people/import").form("upload"), b",a" * 199 + b"\n"
    cells = b"Email" + row + (b"a" + row) * 49_990
    large = samples.dry_run(samples.import_of(20 * MB))
    swelling = samples.dry_run(samples.import_unpacking_to(200 * MB))
    bomb = samples.import_unpacking_to(400 * MB)
    trial.crowd("imports of 20 MB", 8, lambda _: script.send("/v1/ai/import", large))
    trial.crowd("imports that unpack to 200 MB", 8, lambda _: script.send("/v1/ai/import", swelling))
    trial.crowd("workbooks that unpack to 400 MB", 8, lambda _: browser.post(people, {}, bomb, "sample.xlsx"), "200 MB")
    trial.crowd("tables of ten million cells", 8, lambda _: browser.post(people, {}, cells, "sample.csv"), "cells")


def of_knowledge(trial: Trial) -> None:
    browser, text = Browser(trial.demo), samples.prose(samples.LARGEST_KNOWLEDGE)
    forms = [browser.page(f"agents/{agent}/knowledge").form("upload") for agent in Script(trial.demo).agents()]
    trial.crowd("uploads of 50 MB", 8, lambda number: browser.post(forms[number], {}, text, f"sample-{number}.txt"))
    [(entry,)] = rows(trial.demo, "SELECT knowledge_id FROM knowledge_entries ORDER BY size DESC LIMIT 1")

    def read_the_start(client: Client) -> Reply:
        began, response = time.monotonic(), client.open(browser.url(f"knowledge/{UUID(bytes=entry)}/file"))
        time.sleep(2)
        return Reply("", response.status, response.headers, response.read(100), time.monotonic() - began)

    def download(_: int) -> Answer:
        return ask(browser.client(), read_the_start)

    trial.crowd("downloads of 50 MB that stall", 32, download)
