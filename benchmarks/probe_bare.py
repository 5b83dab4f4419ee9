"""The probe's peer: the same calls on the bare SDK, with no checks.

python probe_bare.py CONNECTIONS BROWSER_OR_DASH SCREENSHOT TOOL COMMAND...
"""

import asyncio
import json
import os
import sys
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.client import advertise
from mcp.client.stdio import stdio_client

APPS = advertise("io.modelcontextprotocol/ui", {"mimeTypes": ["text/html;profile=mcp-app"]})
# The least that makes a widget draw: answer it, hand it the result, and wait for the next frames.
HOST = """([html, result]) => new Promise((done) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  const post = (message) => frame.contentWindow.postMessage({jsonrpc: "2.0", ...message}, "*");
  addEventListener("message", ({data}) => {
    if (data.method === "ui/initialize") post({id: data.id, result: {protocolVersion: "2026-01-26",
      hostInfo: {name: "bare", version: "1"}, hostCapabilities: {}, hostContext: {}}});
    if (data.method !== "ui/notifications/initialized") return;
    post({method: "ui/notifications/tool-result", params: JSON.parse(result)});
    requestAnimationFrame(() => requestAnimationFrame(done));
  });
  Object.assign(frame, {width: 720, height: 600, srcdoc: html});
})"""


def client(command: list[str], *extensions: Any) -> Client:
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    return Client(
        stdio_client(server), mode="legacy", extensions=extensions, cache=None, validate_tool_results=False
    )


async def load(browser_path: str, screenshot: str, html: str, result: str) -> None:
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        flags = ["--disable-quic", "--disable-gpu"]
        browser = await playwright.chromium.launch(executable_path=browser_path, args=flags)
        page = await browser.new_page(viewport={"width": 740, "height": 620})
        await asyncio.wait_for(page.evaluate(HOST, [html, result]), 20)  # a broken widget never confirms
        await page.screenshot(path=screenshot)


async def ask(connections: str, browser: str, screenshot: str, tool: str, *command: str) -> None:
    async with client(list(command), APPS) as server:
        tools = (await server.list_tools()).tools
        await server.list_resources()
        links = {
            each.name: uri for each in tools if (uri := (each.meta or {}).get("ui", {}).get("resourceUri"))
        }
        views = {uri: (await server.read_resource(uri)).contents[0] for uri in set(links.values())}
        result = (await server.call_tool(tool, {})).model_dump(mode="json", by_alias=True, exclude_unset=True)
    if connections == "2":
        async with client(list(command)) as server:
            await server.list_tools()
    if browser != "-":
        await load(browser, screenshot, getattr(views[links[tool]], "text", ""), json.dumps(result))


if __name__ == "__main__":
    asyncio.run(ask(*sys.argv[1:]))
