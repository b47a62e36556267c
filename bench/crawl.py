"""Finds pages as a person would: by following links, and by using each page's search boxes and filters."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from demo import LARGEST_ROOT
from web import Client, Page

# How many pages of one kind are opened, with and without a query.
VIEWS_OPENED, PAGES_OPENED = 2, 12
LONGEST_QUERY = 3
# One that most names match, and one that must look at every name to find nothing.
SEARCHES = ("a", "zzz")
# A page past the end is answered with the last one.
LAST_PAGE = "999999"
PLACEHOLDERS = [
    (r"^/t/[^/]+", "/t/{tenant}"),
    (r"(?<=^/platform/tenants/)[^/]+", "{tenant}"),
    (r"(?<=^/platform/system-agents/)[^/]+", "{key}"),
    (r"(?<=/)([0-9a-f-]{36}|\d+)(?=/|$)", "{id}"),
]


class Kind(NamedTuple):
    """What a page of the large demo shares with its counterpart in the small one."""

    route: str
    query: str

    @classmethod
    def of(cls, url: str) -> "Kind":
        route, pairs = urlsplit(url).path, parse_qsl(urlsplit(url).query)
        for pattern, placeholder in PLACEHOLDERS:
            route = re.sub(pattern, placeholder, route)
        names = (f"{name}={value}" if value in (*SEARCHES, LAST_PAGE) else name for name, value in pairs)
        return cls(route, "&".join(sorted(names)))

    def __str__(self) -> str:
        return f"{self.route}?{self.query}" if self.query else self.route


def ways_on(page: Page) -> Iterator[tuple[str, str]]:
    yield from page.links
    if "?" in page.path:
        return
    if any(Kind.of(target).query == "page" for target, _ in page.links):
        yield f"{page.path}?page={LAST_PAGE}", ""
    for form in (form for form in page.forms if not form.posts):
        for name, values in (form.choices | dict.fromkeys(form.searches, SEARCHES)).items():
            for value in (values[0], values[-1]):
                yield f"{form.action}?{urlencode({name: value})}", ""


def crawl(client: Client, start: str) -> dict[Kind, list[str]]:
    """Some pages of each kind. Whatever is linked by the name of the largest tree's root is among them."""
    found: dict[Kind, list[str]] = defaultdict(list)
    queue, seen = deque([(start, "")]), set()
    while queue:
        url, text = queue.popleft()
        kind = Kind.of(url)
        is_page = url.startswith("/") and "." not in kind.route and kind.query.count("&") < LONGEST_QUERY
        has_room = len(found.get(kind, [])) < (VIEWS_OPENED if kind.query else PAGES_OPENED)
        is_largest = LARGEST_ROOT in text and not kind.query
        if url in seen or not is_page or not (has_room or is_largest):
            continue
        seen.add(url)
        reply = client.send(url)
        if reply.status == 303:
            queue.append((reply.headers["Location"], text))
        else:
            found[kind].append(url)
            queue.extend(ways_on(Page(url, reply.successful().body.decode())))
    return found
