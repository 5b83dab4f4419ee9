target: https://tides.example.com/
host: claude
stages:
  server: passed
  approval: unknown
  call: passed
  view: passed
  domain: passed
  mount: unknown
  handshake: failed
  visible: unknown
findings:
- cause: handshake-invalid
  severity: error
  stage: handshake
  title: The widget's ui/initialize is rejected
  fix: |-
    Send these as the params of ui/initialize:
    {appInfo: {name: "my-app", version: "1.0.0"}, appCapabilities: {}, protocolVersion: "2026-01-26"}
  evidence:
  - text: ui/initialize with clientInfo
    file: ui://tides/chart
    line: 0
    time: null
- cause: handshake-incomplete
  severity: error
  stage: handshake
  title: The widget does not finish the handshake
  fix: |-
    When the answer to ui/initialize arrives, and before any other message, send:
    window.parent.postMessage({jsonrpc: "2.0", method: "ui/notifications/initialized", params: {}}, "*");
  evidence:
  - text: ui/initialize with clientInfo
    file: ui://tides/chart
    line: 0
    time: null
facts:
  'tool: link': ui://tides/chart
  'view: mimeType': text/html;profile=mcp-app
