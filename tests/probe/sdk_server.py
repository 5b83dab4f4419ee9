"""A sound server on the official SDK. With `modern`, it refuses the handshake of the older era."""

import json
import subprocess
import sys

if "modern" in sys.argv:
    with subprocess.Popen([sys.executable, __file__, sys.argv[1]], stdin=subprocess.PIPE) as inner:
        for line in sys.stdin.buffer:
            message = json.loads(line)
            if message.get("method") == "initialize":
                error = {"code": -32601, "message": "Method not found"}
                print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "error": error}), flush=True)
            else:
                inner.stdin.write(line)
                inner.stdin.flush()
else:
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("sdk")

    @server.resource("ui://sdk/view", mime_type="text/html;profile=mcp-app")
    def view() -> str:
        return sys.argv[1]

    @server.tool(meta={"ui": {"resourceUri": "ui://sdk/view"}})
    def show() -> dict[str, int]:
        return {"total": 1}

    server.run()
