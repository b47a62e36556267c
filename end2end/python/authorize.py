"""python authorize.py URL MODE: connects the official client by OAuth, and prints the active agent as JSON.

It prints the address to open in a browser first, in place of opening one.
"""

import asyncio
import json
import sys

from mcp import Client
from mcp.client.oauth import BrowserAuth


async def open_url(url: str) -> None:
    print(url, flush=True)


async def main(url: str, mode: str) -> None:
    async with Client(url, auth=BrowserAuth("Sample Python client", open_url=open_url), mode=mode) as client:
        current = await client.call_tool("plure_current_agent")
        print(json.dumps({"version": client.protocol_version, "current": current.structured_content}))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
