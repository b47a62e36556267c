"""python client.py URL MODE: works through the official client with $PLURE_TOKEN, and prints what it saw as JSON.

The client checks each result against its tool's output schema.
"""

import asyncio
import json
import os
import sys
from typing import Any

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import TextContent, TextResourceContents


async def journey(client: Client) -> dict[str, Any]:
    tools = [tool.name for tool in (await client.list_tools()).tools]
    listed = await client.call_tool("plure_list_agents")
    refused = await client.call_tool("select_agent", {"name": "Sales"})
    await client.call_tool("select_agent", {"name": "WMS Basic"})
    current = await client.call_tool("plure_current_agent")
    resource = await client.read_resource("plure-bc://agent")
    return {
        "version": client.protocol_version,
        "instructions": client.instructions,
        "tools": tools,
        "listed": listed.structured_content,
        "refusals": [part.text for part in refused.content if refused.is_error and isinstance(part, TextContent)],
        "current": current.structured_content,
        "resource": [part.text for part in resource.contents if isinstance(part, TextResourceContents)],
    }


async def main(url: str, mode: str) -> None:
    headers = {"Authorization": f"Bearer {os.environ['PLURE_TOKEN']}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=30) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        print(json.dumps(await journey(client)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
