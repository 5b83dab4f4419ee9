"""An MCP server on stdio that serves what a JSON file describes. It reads the file anew for each request."""

import json
import sys
from pathlib import Path


def answer(spec, request):
    method, params = request["method"], request.get("params", {})
    results = {
        "initialize": {
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}, "resources": {}},
            "serverInfo": {"name": "fake", "version": "1"},
        },
        "tools/list": {"tools": spec.get("tools", [])},
        "resources/list": {"resources": spec.get("resources", [])},
        "tools/call": spec.get("results", {}).get(params.get("name")),
        "resources/read": spec.get("views", {}).get(params.get("uri")),
    }
    reply = {"result": results.get(method)}
    if reply["result"] is None:
        reply = {"error": {"code": -32602, "message": f"Nothing for {params}"}}
    elif "ttlMs" in spec:
        reply["result"]["ttlMs"] = spec["ttlMs"]
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}).replace("NONCE", str(request["id"]))


if __name__ == "__main__":
    path = Path(sys.argv[1])
    for line in sys.stdin.buffer:
        with path.with_suffix(".received").open("ab") as received:
            received.write(line)
        request = json.loads(line)
        if "id" in request:
            print(answer(json.loads(path.read_text("utf-8")), request), flush=True)
