"""Limits on the size and depth of a request, of a query and of what another MCP server sends."""

import json
import re

from stress.callers import AiClient, Answer, Browser, Script, call_message
from stress.limits.trial import Trial
from stress.stand_ins import ANSWER, tool
from web import Failure

KIB, MIB = 1 << 10, 1 << 20
# For what stands round the padding.
MARGIN = 500


def padded_call(size: int) -> bytes:
    return call_message(ANSWER, {"padding": "x" * (size - len(call_message(ANSWER, {"padding": ""})))})


def shown_secret(answer: Answer, prefix: str) -> str:
    if not (found := re.search(rf"{prefix}\w{{20,}}", answer.required().text)):
        raise Failure(f"no secret was shown: {answer}")
    return found[0]


def bodies(trial: Trial) -> None:
    client, script, browser = AiClient(trial.demo, "mcp"), Script(trial.demo), Browser(trial.demo)
    token = browser.post(browser.page("sign-on/provisioning").form("make"), {})
    directory, role = Script(trial.demo, shown_secret(token, "plure_scim_")), browser.page("roles?new=1").form("create")

    def to_api(size: int) -> Answer:
        return script.send("/v1/ai/agents", b'{"name": "Sample", "dry_run": true}'.ljust(size))

    def to_directory(size: int) -> Answer:
        return directory.send("/scim/v2/Groups", json.dumps({"displayName": f"Sample {size}"}).encode().ljust(size))

    def to_form(size: int) -> Answer:
        return browser.post(role, {"name": f"Sample {size}", "endpoint": "bc", "padding": "x" * size})

    def nested(depth: int) -> Answer:
        # The message, its parameters and its arguments are three levels.
        return client.post(
            call_message(ANSWER, {"a": "LISTS"}).replace(b'"LISTS"', b"[" * (depth - 3) + b"]" * (depth - 3))
        )

    trial.size("Bytes of a call", lambda size: client.post(padded_call(size)), 4 * MIB, 64 * MIB, "4 MiB")
    trial.size("Bytes of an API request", to_api, 4 * MIB, 64 * MIB, "4 MiB")
    trial.size("Bytes of a SCIM request", to_directory, 4 * MIB, 64 * MIB, "4 MiB")
    trial.size("Bytes of a form", to_form, 4 * MIB - MARGIN, 64 * MIB, "4 MB")
    trial.size("Depth of a body", nested, 64, 1_000_000, "64 deep")
    trial.size("Values in a body", lambda count: client.call(ANSWER, list=[0] * count), 249_990, 2_000_000, "250000")


def queries(trial: Trial) -> None:
    client = AiClient(trial.demo, "crm")

    def query(**arguments: object) -> Answer:
        return client.call("crm_query", table="account", **arguments)

    def condition(depth: int) -> object:
        return {"not": condition(depth - 1)} if depth > 1 else {"name": "Sample"}

    def expansion(depth: int, relations: tuple[str, str] = ("primarycontactid", "parentcustomerid_account")) -> object:
        return {relations[0]: {"expand": expansion(depth - 1, relations[::-1])} if depth > 1 else {}}

    def terms(count: int) -> Answer:
        return query(filter={"name": [f"Sample {number}" for number in range(count)]})

    trial.size("Depth of a filter", lambda depth: query(filter=condition(depth)), 10, 55, "10 deep")
    trial.size("Terms of a filter", terms, 200, 100_000, "200 terms")
    trial.size("Depth of an expansion", lambda depth: query(expand=expansion(depth)), 3, 25, "3 deep")
    trial.size("Rows of a page", lambda count: query(limit=count), 1_000, 1_000_000, "1000")


def upstream(trial: Trial) -> None:
    client, browser = AiClient(trial.demo, "mcp"), Browser(trial.demo)
    server = browser.page("connections").link("upstream")

    def read(tools: list[dict[str, object]], page: str) -> Answer:
        """They count as accepted once a client is offered the last of them. Otherwise `page` must say why not."""
        trial.upstream.more_tools = tools
        reading = browser.post(browser.page(f"{server}/tools").form("read"), {}).required()
        is_offered = f'"upstream_{tools[-1]["name"]}"' in client.list_tools().required().text
        return Answer(is_offered, 200, browser.visit(page).text, reading.seconds)

    def with_schema(size: int) -> Answer:
        return read([tool(f"sample_of_{size}", size)], f"{server}/quarantine")

    def with_tools(count: int) -> Answer:
        return read([tool(f"sample_{number}") for number in range(1, count)], server)

    trial.size("Bytes of a reply", lambda size: client.call(ANSWER, bytes=size), 16 * MIB - MARGIN, 64 * MIB, "16 MiB")
    trial.size("Values in a reply", lambda count: client.call(ANSWER, numbers=count), 999_980, 5_000_000, "1000000")
    under, over = 256 * KIB - MARGIN, 8 * MIB
    sides = (f"{under:,}", lambda: with_schema(under)), (f"{over:,}", lambda: with_schema(over))
    trial.limit("Bytes of a schema", *sides, "256 KB", leaves_trace=True)
    trial.size("Tools of a server", with_tools, 2_000, 20_000, "2000 tools")


def texts(trial: Trial) -> None:
    author, parent = AiClient(trial.demo, "bc"), AiClient(trial.demo, "bc", "WMS")

    def skill(size: int) -> Answer:
        return author.call("plure_propose_skill", name=f"sample-{size}", description="A sample.", body="x" * size)

    def task(length: int) -> Answer:
        return parent.call("plure_delegate", agent="WMS Basic", task="ñ" * length)

    trial.size("Bytes of a skill", skill, 256 * KIB - MARGIN, 3 * MIB, "256 KB")
    trial.size("Characters of a delegated task", task, 100_000, 600_000, "100000")
