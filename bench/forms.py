"""The forms that people wait on, each with the page that it leads to, on both demos."""

import itertools
from collections.abc import Iterator

from demo import Demo, Originals
from report import Report
from sizes import Stopwatch, compare
from tools import waiting_write
from web import Client, Page


class Person:
    def __init__(self, client: Client, watch: Stopwatch) -> None:
        self.client, self.watch = client, watch

    def does(self, what: str, at: str | Page, action: str, /, **typed: str) -> Page:
        """Sends the form of `action`, having ticked that its gains are understood if it asks."""
        form = (self.client.page(at) if isinstance(at, str) else at).form(action)
        return self.watch(
            what, self.client.fill_in(form, **{"acknowledged": form.hidden.get("digest", "")} | typed)
        ).page()


def agents(admin: Person, reviewer: Person, demo: Demo, number: int) -> None:
    text, section = f"Sample {number}", ("bc_sales", "bc_items")[number % 2]
    quotes, narrowed = demo.agent_id("Quotes"), {"skills_bc_mode": "only", "skills_bc": section}
    editor = f"{demo.home}/agents/{quotes}"
    admin.does("The editor's live refresh", editor, "save", intent="refresh", **narrowed)
    admin.does("Save a draft", editor, "save", intent="save", description=text)
    review = admin.does("Submit for review", editor, "save", intent="submit", **narrowed)
    reviewer.does("Comment on a proposal", review.path, "comment", comment=text)
    reviewer.does("Approve and publish", review.path, "decide", intent="publish")
    admin.does("Publish from the editor", editor, "save", intent="publish", description=f"{text} again")
    admin.does("Disable an agent", editor, "disable")
    admin.does("Enable an agent", editor, "enable")
    made = admin.does("Create an agent", f"{demo.home}/agents/new?parent={quotes}", "save", intent="save", name=text)
    admin.does("Delete an agent", made, "delete")


def access(admin: Person, demo: Demo, number: int) -> None:
    role = admin.client.page(f"{demo.home}/roles?q=Sales+clerk").link("Sales clerk")
    preview = admin.does("Preview a role's change", role, "save", bc_items=("write", "read")[number % 2])
    admin.does("Confirm a role's change", preview, "save")
    made = admin.does("Create a role", f"{demo.home}/roles", "create", name=f"Sample {number}")
    person = admin.client.page(f"{demo.home}/people?q=Tom+Becker").link("Tom Becker")
    role_id = made.path.rpartition("/")[2]
    admin.does("A person's live refresh", person, "save", intent="refresh", roles=role_id)
    admin.does("Change a person's roles", person, "save", roles=role_id)
    admin.does("Delete a role", made.path, "delete")
    admin.does("Deactivate a person", person, "deactivate")
    admin.does("Reactivate a person", person, "reactivate")
    admin.does("Invite a person", f"{demo.home}/people/invite", "invite", email=f"sample{number}@contoso.example")


def work(admin: Person, demo: Demo, number: int) -> None:
    text = f"Sample {number}"
    admin.does("Approve a write", f"{demo.home}/approvals/{waiting_write(demo, text)}", "approve")
    admin.does("Reject a write", f"{demo.home}/approvals/{waiting_write(demo, text)}", "reject")
    admin.does("Make a token", f"{demo.home}/clients/token", "create", name=text)
    entry = admin.client.page(f"{demo.home}/memory?q=MTO").link("MTO")
    admin.does("Change a memory entry", entry, "save", content=text)
    trigger = admin.client.page(f"{demo.home}/studio/triggers").link("Low stock alert")
    admin.does("Start a trigger's test run", trigger, "run", intent="test")


def platform(staff: Person, demo: Demo, number: int) -> None:
    clone = f"/platform/tenants/{demo.facts['tenant']}/agents/{demo.agent_id('Case triage')}/clone"
    staff.does("Clone an agent", clone, "clone", name=f"Clone {number}")
    staff.does("Create a tenant", "/platform", "create", tenant_name=f"Trial {number}", email="first@sample.example")


def script(demo: Demo, watch: Stopwatch) -> Iterator[None]:
    admin, reviewer, staff = (Person(demo.sign_in(account), watch) for account in ("admin", "reviewer", "staff"))
    for number in itertools.count():
        Person(Client(demo.server.port), watch).does("Sign in", "/login", "sign_in", **demo.facts["accounts"]["member"])
        agents(admin, reviewer, demo, number)
        access(admin, demo, number)
        work(admin, demo, number)
        platform(staff, demo, number)
        yield


def measure(report: Report, originals: Originals) -> None:
    compare(report, originals, "forms", script)
