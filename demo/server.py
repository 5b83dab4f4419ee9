"""A small MCP server whose widget has two handshake bugs. With `--mended` it has none."""

import sys
from pathlib import Path
from typing import Any

from mcp.server import MCPServer

VIEW = "ui://tides/chart"
_MENDS = {
    "clientInfo:": "appInfo:",
    "capabilities:": "appCapabilities:",
    "/* the handshake should end here */": 'send({method: "ui/notifications/initialized", params: {}});',
}

server = MCPServer("tides", version="1.0.0", log_level="ERROR")


@server.tool(meta={"ui": {"resourceUri": VIEW}})
def show_tides() -> dict[str, Any]:
    """Show the day's tide heights."""
    return {"harbour": "Sample Harbour", "metres": [1.1, 2.3, 3.8, 4.6, 4.1, 2.8, 1.4, 0.9]}


@server.resource(VIEW, mime_type="text/html;profile=mcp-app")
def chart() -> str:
    page = Path(__file__).with_name("tides.html").read_text("utf-8")
    for wrong, right in _MENDS.items() if "--mended" in sys.argv else ():
        page = page.replace(wrong, right)
    return page


if __name__ == "__main__":
    server.run()
