"""Just enough of a browser: one kept-alive connection to loopback, cookies, links and forms."""

import http.client
import re
import secrets
import time
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from urllib.parse import urlencode, urljoin

TIMEOUT_S = 900


class Failure(Exception):
    """A measurement cannot be made, or would mean nothing."""


@dataclass
class Form:
    action: str
    posts: bool
    multipart: bool
    hidden: dict[str, str] = field(default_factory=dict)
    searches: list[str] = field(default_factory=list)
    choices: dict[str, list[str]] = field(default_factory=dict)
    """What each select or set of radio buttons offers, less its blank."""
    untouched: dict[str, list[str]] = field(default_factory=dict)
    """What a browser would send if nobody typed anything."""


class Page(HTMLParser):
    def __init__(self, path: str, html: str) -> None:
        super().__init__()
        self.path, self.html = path, html
        self.links: list[tuple[str, str]] = []
        """Each link's target and text."""
        self.forms: list[Form] = []
        self.assets: set[str] = set()
        self._in_link = self._in_form = False
        self._select = self._textarea = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "a" and "href" in given:
            self.links.append((urljoin(self.path, given["href"]).partition("#")[0], ""))
            self._in_link = True
        elif asset := given.get("href" if tag == "link" else "src"):
            self.assets.add(asset)
        elif tag == "form":
            action = urljoin(self.path, given.get("action", ""))
            self.forms.append(Form(action, given.get("method") == "post", "multipart" in given.get("enctype", "")))
            self._in_form = True
        elif self._in_form:
            self._add_control(self.forms[-1], given.get("type", tag), given.get("name", ""), given.get("value", ""))
            if "disabled" not in given:
                self._add_value(self.forms[-1].untouched, tag, given)

    def _add_value(self, values: dict[str, list[str]], tag: str, given: dict[str, str]) -> None:
        name, value = given.get("name", ""), given.get("value", "")
        is_sent = "checked" in given or given.get("type") not in ("checkbox", "radio", "file")
        if tag == "option" and ("selected" in given or self._select not in values):
            values[self._select] = [value]
        elif tag in ("input", "textarea") and name and is_sent:
            values.setdefault(name, []).append(value)
            self._textarea = name if tag == "textarea" else ""

    def _add_control(self, form: Form, kind: str, name: str, value: str) -> None:
        if kind == "hidden":
            form.hidden[name] = value
        elif kind == "search" and name:
            form.searches.append(name)
        elif kind == "select":
            self._select = name
        elif kind in ("option", "radio") and value:
            form.choices.setdefault(name or self._select, []).append(value)

    def handle_endtag(self, tag: str) -> None:
        self._in_link &= tag != "a"
        self._in_form &= tag != "form"
        self._textarea = ""

    def handle_data(self, data: str) -> None:
        if self._textarea:
            self.forms[-1].untouched[self._textarea][-1] += data.removeprefix("\n")
        if self._in_link:
            target, text = self.links[-1]
            self.links[-1] = (target, text + data)

    def link(self, text: str) -> str:
        for target, own_text in self.links:
            if text in own_text:
                return target
        raise Failure(f"{self.path} has no link to {text}")

    def form(self, action: str) -> Form:
        for form in self.forms:
            if form.hidden.get("do") == action:
                return form
        raise Failure(f"{self.path} has no form to {action}")


@dataclass
class Reply:
    path: str
    status: int
    headers: http.client.HTTPMessage
    body: bytes
    seconds: float

    def successful(self) -> "Reply":
        if self.status != 200:
            raise Failure(f"{self.path} answered {self.status}")
        return self

    def page(self) -> Page:
        return Page(self.path, self.body.decode())

    def find(self, pattern: str) -> str:
        if found := re.search(pattern, self.body.decode()):
            return found[0]
        raise Failure(f"{self.path} shows nothing like {pattern}")


class Client:
    def __init__(self, port: int, headers: dict[str, str] | None = None) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_S)
        self.headers = {"Origin": f"http://127.0.0.1:{port}", "Accept": "text/html"} | (headers or {})
        self.cookies: dict[str, str] = {}

    def open(
        self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None, method: str = ""
    ) -> http.client.HTTPResponse:
        cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}
        sent = self.headers | cookie | (headers or {})
        self.connection.request(method or ("GET" if body is None else "POST"), path, body, sent)
        response = self.connection.getresponse()
        for line in response.headers.get_all("Set-Cookie", []):
            name, _, value = line.partition(";")[0].partition("=")
            self.cookies[name] = value
        return response

    def send(
        self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None, method: str = ""
    ) -> Reply:
        """Timed to the last byte of the answer."""
        began = time.perf_counter()
        response = self.open(path, body, headers, method)
        content = response.read()
        return Reply(path, response.status, response.headers, content, time.perf_counter() - began)

    def get(self, path: str, headers: dict[str, str] | None = None) -> Reply:
        return self.send(path, headers=headers).successful()

    def page(self, path: str) -> Page:
        return self.get(path).page()

    def fill_in(self, form: Form, **typed: str) -> Reply:
        """Sends the whole form as a browser does, and follows it to its page. The time is that of both."""
        body = urlencode(form.untouched | typed, doseq=True).encode()
        reply = self.send(form.action, body, {"Content-Type": "application/x-www-form-urlencoded"})
        while reply.status == 303 and reply.headers["Location"].startswith("/"):
            shown = self.send(reply.headers["Location"].partition("#")[0])
            reply = replace(shown, seconds=reply.seconds + shown.seconds)
        return reply if reply.status == 303 else reply.successful()

    def post(self, form: Form, fields: dict[str, str], content: bytes = b"", name: str = "sample.csv") -> Reply:
        """`content` is for its field `file`, if it has one."""
        fields = form.hidden | fields
        kind, body = "application/x-www-form-urlencoded", urlencode(fields).encode()
        if form.multipart:
            boundary = secrets.token_hex()
            parts = [(f'name="{name}"', value.encode()) for name, value in fields.items()]
            body = b"".join(
                f"--{boundary}\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode() + part + b"\r\n"
                for names, part in [*parts, (f'name="file"; filename="{name}"', content)]
            )
            kind, body = f"multipart/form-data; boundary={boundary}", body + f"--{boundary}--\r\n".encode()
        return self.send(form.action, body, {"Content-Type": kind})

    def submit(self, form: Form, fields: dict[str, str], content: bytes = b"", name: str = "sample.csv") -> str:
        """Gives where the form leads once it is accepted."""
        reply = self.post(form, fields, content, name)
        if reply.status != 303:
            raise Failure(f"the form at {form.action} answered {reply.status}")
        return reply.headers["Location"]
