format: 1
id: 2026-09-18-with-handshake-mended-cag6a
kind: test
date: '2026-09-18'
written: '2026-09-18T14:08:00Z'
text: With the handshake mended
test:
  host: claude
  saw: rendered
  server: Tides
  changed: Sent appInfo in ui/initialize, then ui/notifications/initialized. Dropped the twin
  started: '2026-09-18T14:00:00Z'
  stopped: '2026-09-18T14:00:01Z'
  app_version: 1.102.0
  refreshed: true
  hypotheses:
  - 2026-09-17-frame-stays-hidden-because-widgets-6n26x
  predictions:
  - hypothesis: 2026-09-17-frame-stays-hidden-because-widgets-6n26x
    prediction: no:handshake-invalid
    outcome: held
  - hypothesis: 2026-09-17-frame-stays-hidden-because-widgets-6n26x
    prediction: rendered
    outcome: held
capture:
  events:
  - text: '[MCP] tool_approval_gate {"toolId":"toolu_01Sample0094","toolName":"Tides:show_tides","approvalRequired":false,"hasBufferedInput":false}'
    file: claude.ai-web.log
    line: 201
    time: '2026-09-18T14:00:00Z'
    kind: tool_approval_gate
    server: Tides
    tool: show_tides
  - text: 'Making remote MCP tool call: show_tides'
    file: main.log
    line: 145
    time: '2026-09-18T14:00:00Z'
    kind: tool_call
    tool: show_tides
  - text: '[MCP Apps] oncalltool handler replaced. Previous handler will no longer be called.'
    file: claude.ai-web.log
    line: 202
    time: '2026-09-18T14:00:01Z'
    kind: runtime_activation
  - text: Remote tool call succeeded
    file: main.log
    line: 146
    time: '2026-09-18T14:00:01Z'
    kind: tool_result
  attempts:
  - time: '2026-09-18T14:00:00Z'
    name: Tides:show_tides
    verdict: mounted
    stages:
      server: passed
      approval: passed
      call: passed
      view: unknown
      domain: unknown
      mount: passed
      handshake: unknown
      visible: unknown
probe:
  target: https://tides.example.com/
  host: claude
  stages:
    server: passed
    approval: unknown
    call: passed
    view: passed
    domain: passed
    mount: passed
    handshake: passed
    visible: passed
  facts:
    'browser: handshake': completed in the browser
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
    'view ui://tides/chart: bytes': '1167'
    'view ui://tides/chart: content hash': cbde417375a1
    'views: csp': none
    'views: domain': none
    'views: handshake in the HTML': both messages are in the code
    'views: in resources/list': 'true'
    'views: mimeType': text/html;profile=mcp-app
    'views: permissions': none
    'views: prefersBorder': none
    'views: sent as': text
  tool: show_tides
  rendered: true
