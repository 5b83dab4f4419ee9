# A probe of server.py with --render, relabelled with the story's made-up URL.
target: https://tides.example.com/
host: claude
stages:
  server: passed
  approval: unknown
  call: passed
  view: passed
  domain: passed
  mount: passed
  handshake: failed
  visible: unknown
findings:
- cause: handshake-invalid
  severity: error
  stage: handshake
  title: The widget's ui/initialize is rejected
  detail: Its params lack a valid appInfo and appCapabilities. It sends clientInfo instead.
  fix: |-
    Send these as the params of ui/initialize:
    {appInfo: {name: "my-app", version: "1.0.0"}, appCapabilities: {}, protocolVersion: "2026-01-26"}
  evidence:
  - text: '{clientInfo: {name: "tides", version: "1.0.0"}, capabilities: {}, protocolVersion: "2026-01-26"}'
    file: ui://tides/chart
    line: 27
    shared: ui/initialize with clientInfo
  tool: show_tides
- cause: handshake-incomplete
  severity: error
  stage: handshake
  title: The widget does not finish the handshake
  fix: |-
    When the answer to ui/initialize arrives, and before any other message, send:
    window.parent.postMessage({jsonrpc: "2.0", method: "ui/notifications/initialized", params: {}}, "*");
  evidence:
  - text: No script sends ui/notifications/initialized after ui/initialize
    file: ui://tides/chart
    line: 26
    shared: No script sends ui/notifications/initialized after ui/initialize
  tool: show_tides
facts:
  'browser: handshake': handshake-incomplete, handshake-invalid
  'result: characters': under 1,000
  'result: content types': text
  'result: isError': 'false'
  'result: structuredContent': an object
  'server: capabilities': prompts, resources, tools
  'server: name': tides 1.0.0
  'server: protocol': '2025-11-25'
  'server: tools': show_tides
  'server: tools with a view': '1'
  'server: transport': stdio
  'tool show_tides: view': ui://tides/chart
  'tools: _meta keys': ui
  'tools: link keys': ui.resourceUri
  'tools: outputSchema': declared
  'tools: readOnlyHint': none
  'tools: visibility': none
  'view ui://tides/chart: bytes': '1143'
  'view ui://tides/chart: content hash': ecaee0b96bac
  'views: csp': none
  'views: domain': none
  'views: handshake in the HTML': handshake-invalid, handshake-incomplete
  'views: in resources/list': 'true'
  'views: mimeType': text/html;profile=mcp-app
  'views: permissions': none
  'views: prefersBorder': none
  'views: sent as': text
tool: show_tides
rendered: true
unchecked:
- visible
