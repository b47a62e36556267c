"""Every tool, prompt and resource of the four MCP endpoints, on both demos."""

import itertools
import json
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from demo import Demo, Originals
from load import PROTOCOL, Session
from report import Report
from sizes import Stopwatch, compare, require_cases
from web import Client, Failure

# For each section of Business Central, an entity and one of its fields.
SECTIONS = {
    "sales": ("salesOrders", "externalDocumentNumber"),
    "customers": ("customers", "displayName"),
    "purchases": ("purchaseOrders", "vendorNumber"),
    "vendors": ("vendors", "displayName"),
    "payments": ("paymentTerms", "displayName"),
    "finance": ("countriesRegions", "displayName"),
    "items": ("items", "displayName"),
    "inventory": ("locations", "displayName"),
    "projects": ("projects", "displayName"),
    "employees": ("employees", "givenName"),
    "wms_receipts": ("warehouseReceipts", "number"),
    "wms_shipments": ("warehouseShipments", "number"),
    "wms_putaways": ("putAways", "number"),
    "wms_picks": ("picks", "number"),
    "wms_counts": ("binCounts", "number"),
}


class Endpoint:
    """A session that times what it sends, and notes which tools it was offered and which it called."""

    def __init__(self, demo: Demo, name: str, token: str, watch: Stopwatch) -> None:
        self.session, self.client, self.watch = Session(demo.server, f"/{name}", token), Client(demo.server.port), watch
        self.offered: set[str] = set()
        self.called: set[str] = set()

    def send(self, method: str, what: str = "", **params: object) -> Any:
        path, headers = self.session.path, dict(self.session.headers)
        if method == "initialize":
            del headers["Mcp-Session-Id"]
        body = json.dumps({"jsonrpc": "2.0", "id": 2, "method": method, "params": params}).encode()
        reply = self.watch(f"`{what or method}` on `{path}`", self.client.send(path, body, headers))
        # After a selection, the answer is the last event of a stream.
        result = json.loads(reply.body.strip().rpartition(b"\n")[2].removeprefix(b"data:")).get("result")
        if result is None or result.get("isError"):
            raise Failure(f"{what or method} on {path} answered {reply.status}: {reply.body[:300]!r}")
        return result

    def call(self, tool: str, /, **arguments: object) -> Any:
        self.called.add(tool)
        return self.send("tools/call", tool, name=tool, arguments=arguments).get("structuredContent")

    def list_tools(self) -> None:
        self.offered |= {tool["name"] for tool in self.send("tools/list")["tools"]}


def waiting_write(demo: Demo, subject: str) -> str:
    crm = Endpoint(demo, "crm", demo.facts["tokens"]["crm"], Stopwatch())
    return str(crm.call("crm_create", table="lead", values={"subject": subject})["writeId"])


def staff_token(demo: Demo) -> str:
    staff = demo.sign_in("staff")
    return staff.fill_in(staff.page("/platform/clients/token").form("create"), name="Sample").find("plure_[0-9a-f]{48}")


def protocol(endpoint: Endpoint) -> None:
    endpoint.send("initialize", protocolVersion=PROTOCOL, capabilities={}, clientInfo={"name": "bench", "version": "1"})
    endpoint.call("select_agent", name="none")
    endpoint.list_tools()
    endpoint.send("prompts/list")
    for resource in endpoint.send("resources/list")["resources"]:
        endpoint.send("resources/read", resource["uri"], uri=resource["uri"])
    endpoint.call("plure_list_agents")
    endpoint.call("plure_current_agent")


def basics(endpoint: Endpoint, demo: Demo, text: str) -> None:
    call = endpoint.call
    call("select_tenant", tenant=demo.facts["tenant"])
    call("plure_recall", query="orders made to order")
    # In this order, since the large demo's memory is full.
    call("plure_forget", key="Key account")
    call("plure_remember", key="Key account", content=text, kind="glossary", area="all")
    call("plure_list_skills")
    call("plure_read_skill", name="agent-authoring")
    call("ai_agents_get", agent_id=call("ai_agents_list")["items"][0]["id"])
    call("ai_system_agents_list")


def proposals(endpoint: Endpoint, text: str) -> None:
    call = endpoint.call
    call("plure_get_authoring_catalog")
    call("plure_get_agent_definition", agent="Quotes")
    call("plure_get_skill_definition", skill="quote-checklist")
    made = [
        call("plure_propose_agent", name=text, parent="Quotes"),
        call("plure_propose_agent_change", agent="Quotes", updates={"description": text}),
        call("plure_propose_skill", name="sample", description=text, body=text, endpoint="bc"),
    ]
    call("plure_list_proposals")
    call("plure_submit_proposal", proposal_id=made[0]["proposal_id"])
    for proposal in made:
        call("plure_discard_proposal", proposal_id=proposal["proposal_id"])


def as_agents(endpoint: Endpoint, text: str) -> None:
    call = endpoint.call
    call("select_agent", name="Order desk")
    endpoint.list_tools()
    endpoint.send("prompts/get", name=endpoint.send("prompts/list")["prompts"][0]["name"])
    call("plure_search_knowledge", query="delivery")
    call("plure_delegation_result", runId=call("plure_delegate", agent="Quotes", task=text)["runId"])
    call("plure_handoff_to_agent", agent="Quotes", task=text)
    endpoint.list_tools()
    call("plure_return_to_parent_agent", summary=text)
    call("select_agent", name="Quote follow-up")
    endpoint.list_tools()
    call("plure_send_email", to=["sample@contoso.example"], subject=text, body=text)


def business_central(bc: Endpoint, text: str) -> Any:
    for section, (entity, field) in SECTIONS.items():
        bc.call(f"bc_{section}_read", operation="query", entity=entity)
        held = bc.call(f"bc_{section}_write", operation="create", entity=entity, values={field: text})
    return held


def dataverse(crm: Endpoint, text: str) -> Any:
    crm.call("crm_describe", table="lead")
    lead = crm.call("crm_query", table="lead")["rows"][0]["leadid"]
    crm.call("crm_get", table="lead", id=lead)
    crm.call("crm_update", table="lead", id=lead, values={"subject": text})
    crm.call("crm_delete", table="lead", id=lead)
    return crm.call("crm_create", table="lead", values={"subject": text})


def wiki(mcp: Endpoint, text: str) -> Any:
    mcp.call("wiki_count_pages")
    mcp.call("wiki_get_floor_plan")
    mcp.call("wiki_search_pages", query="office")
    mcp.call("wiki_get_page", title="Returns policy")
    return mcp.call("wiki_add_comment", title="Returns policy", text=text)


def platform(endpoint: Endpoint, tenant: str) -> None:
    endpoint.call("plure_list_tenants")
    endpoint.call("plure_list_tenant_agents", tenant=tenant)
    endpoint.call("plure_disable_tenant_agent", tenant=tenant, agent="Returns", reason="Sample.")
    endpoint.call("plure_enable_tenant_agent", tenant=tenant, agent="Returns")


def script(demo: Demo, watch: Stopwatch) -> Iterator[None]:
    systems = {"bc": business_central, "crm": dataverse, "mcp": wiki}
    endpoints = {name: Endpoint(demo, name, demo.facts["tokens"][name], watch) for name in systems}
    staff = Endpoint(demo, "super", staff_token(demo), watch)
    for number in itertools.count():
        for name, endpoint in endpoints.items():
            text = f"Sample {name} {number}"
            protocol(endpoint)
            basics(endpoint, demo, text)
            endpoint.call("plure_write_result", writeId=systems[name](endpoint, text)["writeId"])
            proposals(endpoint, text)
        as_agents(endpoints["bc"], f"Sample {number}")
        protocol(staff)
        platform(staff, demo.facts["tenant"])
        every = [*endpoints.values(), staff]
        require_cases((tool for it in every for tool in it.offered), (tool for it in every for tool in it.called))
        yield


class MailSink(socketserver.StreamRequestHandler):
    """Accepts every message, and keeps none."""

    def handle(self) -> None:
        self.wfile.write(b"220 sink\r\n")
        for line in self.rfile:
            if line == b"DATA\r\n":
                self.wfile.write(b"354 go on\r\n")
                while self.rfile.readline() not in (b".\r\n", b""):
                    pass
            self.wfile.write(b"250 done\r\n")


@contextmanager
def mail_server() -> Iterator[str]:
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), MailSink) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"smtp://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def measure(report: Report, originals: Originals) -> None:
    with mail_server() as url:
        compare(report, originals, "MCP requests", script, PLURE_SMTP_URL=url)
