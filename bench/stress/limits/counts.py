"""Limits on how many and how often."""

import json
import time
from collections.abc import Callable
from uuid import UUID

from runs import Trigger
from stress.callers import AiClient, Answer, Browser, Script, ask, rows
from stress.limits.sizes import MARGIN, MIB, shown_secret
from stress.limits.trial import Trial, all_accepted, all_refused
from web import Client, Failure

RUN_S = 120


def email(trial: Trial) -> None:
    client = AiClient(trial.demo, "bc", "Quote follow-up")

    def send(recipients: int = 1, size: int = 10) -> Answer:
        to, before = [f"sample{number}@contoso.example" for number in range(recipients)], trial.sink.received
        answer = client.call("plure_send_email", to=to, subject="Sample", body="x" * size)
        answer.is_accepted &= trial.sink.received > before
        return answer

    trial.size("Recipients of an email", send, 10, 10_000, "the limit is 10")
    trial.size("Bytes of an email", lambda size: send(size=size), MIB - MARGIN, 3 * MIB, "1 MB")
    trial.count("Emails a day", lambda _: send(), 500, 2, "500")


def webhooks(trial: Trial) -> None:
    browser = Browser(trial.demo)
    page = browser.page(browser.page("studio/triggers").link("Low stock alert"))
    sender = Script(trial.demo, shown_secret(browser.post(page.form("secret"), {}), "plure_hook_"))

    def deliver(name: str, size: int) -> Answer:
        return sender.send(f"/hooks/{page.path.rpartition('/')[2]}", b"x" * size, {"X-Delivery-Id": name})

    trial.size("Bytes of a delivery", lambda size: deliver(f"of-{size}", size), 1_000_000, 64_000_000, "1 MB")
    trial.count("Deliveries a minute", lambda number: deliver(str(number), 10), 120, 1, "120 deliveries a minute")


def rate(trial: Trial, what: str, send: Callable[[], Answer], limit: int, period_s: int, naming: str) -> None:
    """Its allowance comes back evenly over the period, so a few of those past the limit get through."""
    began = time.monotonic()

    def as_many_again() -> Answer:
        answers = [send() for _ in range(limit)]
        earned = limit * (time.monotonic() - began) / period_s
        refused = [answer for answer in answers if not answer.is_accepted]
        return all_refused(refused if refused and limit - len(refused) <= earned else answers)

    under = f"{limit:,}", lambda: all_accepted(send() for _ in range(limit))
    trial.limit(what, under, (f"{limit:,} more", as_many_again), naming, leaves_trace=True)


def rates(trial: Trial) -> None:
    client, stranger, port = AiClient(trial.demo, "bc"), Script(trial.demo, "none"), trial.demo.server.port
    metadata = json.dumps({"client_name": "Sample", "redirect_uris": ["http://127.0.0.1/callback"]}).encode()
    form, login = Client(port).page("/login").form("sign_in"), trial.demo.facts["accounts"]["reviewer"]

    def sign_in_after(failures: int) -> Answer:
        for _ in range(failures):
            ask(Client(port), lambda visitor: visitor.post(form, login | {"password": "not the password"}))
        return ask(Client(port), lambda visitor: visitor.post(form, login))

    rate(trial, "Calls a minute", lambda: client.call("plure_current_agent"), 1_200, 60, "1200 calls a minute")
    trial.size("Failures before the right password", sign_in_after, 9, 100, "15 minutes")
    rate(trial, "Registrations an hour", lambda: stranger.send("/oauth/register", metadata), 300, 3_600, "300 clients")


def waiting(trial: Trial) -> None:
    client = AiClient(trial.demo, "crm")
    own = f"author_id = (SELECT id FROM users WHERE email = '{trial.demo.facts['accounts']['member']['email']}')"
    drafts = rows(
        trial.demo, f"SELECT 1 FROM drafts WHERE {own} AND state IN ('draft', 'in_review', 'changes_requested')"
    )

    def write(number: int) -> Answer:
        return client.call("crm_create", table="account", values={"name": f"Sample {number}"})

    def propose(number: int) -> Answer:
        return client.call("plure_propose_agent", name=f"Sample {number}")

    trial.count("Open drafts", propose, 20, len(drafts), "20 open drafts")
    trial.count("Waiting writes", write, 500, 0, "500 writes")


def steps(trial: Trial) -> None:
    browser = Browser(trial.demo)

    def run(count: int) -> Answer:
        """It is timed from its last step."""
        trigger, deadline = Trigger(trial.demo, count, pace_ms=0), time.monotonic() + RUN_S
        trigger.start(1)
        while trigger.under_way():
            if time.monotonic() > deadline:
                raise Failure(f"a run of {count} steps did not end")
            time.sleep(0.1)
        last_step = "SELECT max(at) FROM run_steps WHERE run_id = runs.id"
        id, state, after_ms = trigger.query(f"SELECT id, state, ended_at - ({last_step}) FROM runs ORDER BY rowid DESC")
        return Answer(state == "succeeded", 200, browser.visit(f"studio/runs/{UUID(bytes=id)}").text, after_ms / 1000)

    sides = ("200", lambda: run(200)), ("2,000", lambda: run(2_000))
    trial.limit("Steps of a run", *sides, "200 steps", leaves_trace=True)
