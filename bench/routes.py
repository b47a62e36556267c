"""One round of every route for machines: the management API, SCIM, OAuth and a webhook."""

import base64
import hashlib
import itertools
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

from demo import Demo
from sizes import Stopwatch, require_cases
from web import Client, Failure, Reply

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
# No request is sent there.
CALLBACK = "http://127.0.0.1/callback"
VERIFIER = "sample-" * 7
SECRET = r"\b\w*[0-9a-f]{48}\b"


class Routes:
    """A client of JSON routes, which are timed under their templates."""

    def __init__(self, client: Client, watch: Stopwatch) -> None:
        self.client, self.watch = client, watch
        self.called: set[str] = set()

    def __call__(self, route: str, body: object = None, query: str = "", note: str = "", **ids: str) -> Any:
        self.called.add(route)
        method, path = route.format(**ids).split()
        content = None if body is None else json.dumps(body).encode()
        reply = self.client.send(path + query, content, {"Content-Type": "application/json"}, method)
        if self.watch(f"`{route}`{note}", reply).status >= 300:
            raise Failure(f"{route} answered {reply.status}: {reply.body[:300]!r}")
        return json.loads(reply.body or "null")

    def confirmed(self, route: str, body: dict[str, Any], **ids: str) -> Any:
        token = self(route, body | {"dry_run": True}, note=", dry run", **ids)["confirm_token"]
        return self(route, body | {"confirm_token": token}, **ids)


def management(api: Routes, parent: str, text: str) -> None:
    api("GET /v1/ai/agents")
    api("GET /v1/ai/system-agents")
    made = api.confirmed("POST /v1/ai/agents", {"name": text, "parent_id": parent})["agent_id"]
    api("GET /v1/ai/agents/{agent_id}", agent_id=made)
    api.confirmed("PATCH /v1/ai/agents/{agent_id}", {"updates": {"skills": ["bc_sales"]}}, agent_id=made)
    api("GET /v1/ai/export", query=f"?agent_id={made}", note=", one agent")
    api.confirmed("POST /v1/ai/import", {"files": {"agents/one.yaml": f"name: {text}\nparent: Quotes\n"}})
    item = api("DELETE /v1/ai/agents/{agent_id}", agent_id=made)["trash_item_id"]
    api("POST /v1/trash/{item_id}/restore", {}, item_id=item)
    api("DELETE /v1/ai/agents/{agent_id}", agent_id=made)
    paths = api("GET /v1/openapi.json")["paths"]
    require_cases((f"{method.upper()} {path}" for path in paths for method in paths[path]), api.called)


def patch(op: str, path: str, value: object) -> dict[str, object]:
    operations = [{"op": op, "path": path, "value": value}]
    return {"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": operations}


def directory(scim: Routes, number: int) -> None:
    email = f"sample{number}@directory.example"
    user = {"userName": email, "displayName": "Sample Person", "emails": [{"value": email}]}
    group = {"displayName": f"Sample group {number}"}
    scim("GET /scim/v2/ServiceProviderConfig")
    scim("GET /scim/v2/Users", query="?" + urlencode({"filter": f'userName eq "{email}"'}))
    ids = {"user": scim("POST /scim/v2/Users", user)["id"], "group": scim("POST /scim/v2/Groups", group)["id"]}
    members = [{"value": ids["user"]}]
    for route, body in [
        ("GET /scim/v2/Users/{user}", None),
        ("PUT /scim/v2/Users/{user}", user | {"displayName": "Renamed Person"}),
        ("PATCH /scim/v2/Groups/{group}", patch("add", "members", members)),
        ("PUT /scim/v2/Groups/{group}", group | {"members": members}),
        ("GET /scim/v2/Groups", None),
        ("GET /scim/v2/Groups/{group}", None),
        ("PATCH /scim/v2/Users/{user}", patch("replace", "active", False)),
        ("DELETE /scim/v2/Users/{user}", None),
        ("DELETE /scim/v2/Groups/{group}", None),
    ]:
        scim(route, body, **ids)


def authorization(anyone: Routes, member: Client) -> None:
    def post(route: str, note: str, **fields: str) -> Reply:
        reply = anyone.client.send(route, urlencode(fields | {"client_id": client}).encode(), FORM)
        return anyone.watch(f"`POST {route}`{note}", reply.successful())

    anyone("GET /.well-known/oauth-authorization-server")
    anyone("GET /.well-known/oauth-protected-resource/bc")
    metadata = {"client_name": "Sample", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
    client = anyone("POST /oauth/register", metadata)["client_id"]
    challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).rstrip(b"=")
    request = {"response_type": "code", "client_id": client, "redirect_uri": CALLBACK, "scope": "bc"}
    query = urlencode(request | {"code_challenge": challenge, "code_challenge_method": "S256"})
    began = anyone.watch("`GET /oauth/authorize`", member.send(f"/oauth/authorize?{query}"))
    consent = urlsplit(began.headers["Location"])
    screen = anyone.watch("The consent screen", member.get(f"{consent.path}?{consent.query}")).page()
    decided = anyone.watch("Consenting", member.fill_in(screen.form("decide"), intent="authorize"))
    code = parse_qs(urlsplit(decided.headers["Refresh"].partition("url=")[2]).query)["code"][0]
    proof = {"code": code, "code_verifier": VERIFIER, "redirect_uri": CALLBACK}
    token = json.loads(post("/oauth/token", ", a code", grant_type="authorization_code", **proof).body)["refresh_token"]
    refreshed = post("/oauth/token", ", a refresh", grant_type="refresh_token", refresh_token=token)
    post("/oauth/revoke", "", token=json.loads(refreshed.body)["refresh_token"])


def script(demo: Demo, watch: Stopwatch) -> Iterator[None]:
    def bearing(token: str) -> Routes:
        return Routes(Client(demo.server.port, {"Authorization": f"Bearer {token}"}), watch)

    admin, member, parent = demo.sign_in(), demo.sign_in("member"), demo.agent_id("Quotes")
    api, anyone = Routes(demo.api(), watch), Routes(Client(demo.server.port), watch)
    scim = bearing(admin.fill_in(admin.page(f"{demo.home}/sign-on/provisioning").form("make")).find(SECRET))
    trigger = admin.page(f"{demo.home}/studio/triggers").link("Low stock alert")
    hook = bearing(admin.fill_in(admin.page(trigger).form("secret")).find(SECRET))
    for number in itertools.count():
        management(api, parent, f"Sample {number}")
        directory(scim, number)
        authorization(anyone, member)
        hook.client.headers["X-Delivery-Id"] = str(number)
        hook("POST /hooks/{trigger}", {"item": "1896-S"}, trigger=trigger.rpartition("/")[2])
        yield
