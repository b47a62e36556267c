"""python records.py URL AGENT: makes the calls given as JSON on stdin, through the official client with $PLURE_TOKEN.

It prints the tools that it was offered, and each call's structured result or refusal. In a call's arguments, "$id"
stands for the id of the first row of the latest query. The client checks each result against its output schema.
"""

import asyncio
import json
import os
import sys
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import TextContent


async def work(client: Client, calls: list[tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    tools = [tool.name for tool in (await client.list_tools()).tools]
    results: list[Any] = []
    latest_id = ""
    for name, arguments in calls:
        result = await client.call_tool(name, json.loads(json.dumps(arguments).replace("$id", latest_id)))
        if result.is_error:
            results.append("".join(part.text for part in result.content if isinstance(part, TextContent)))
            continue
        results.append(result.structured_content)
        if rows := (result.structured_content or {}).get("rows"):
            latest_id = next(iter(rows[0].values()))
    return {"tools": tools, "results": results}


async def main(url: str, agent: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['PLURE_TOKEN']}", "X-Plure-Agent": agent}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=30) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        print(json.dumps(await work(client, json.load(sys.stdin))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
