format: 2
id: 2027-01-02-through-tap-4qfdt
kind: test
date: '2027-01-02'
written: '2027-01-02T19:20:11.851777Z'
text: Through the tap
test:
  host: claude
  saw: rendered
  server: weather
  changed: Sent ui/notifications/initialized
  started: '2027-01-02T19:20:09.065287Z'
  stopped: '2027-01-02T19:20:11.826229Z'
  refreshed: true
  hypotheses:
  - 2027-01-02-handshake-never-finished-uh5z7
  predictions:
  - hypothesis: 2027-01-02-handshake-never-finished-uh5z7
    prediction: rendered
    outcome: held
capture:
  events:
  - text: The tap started (stdio)
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 1
    time: '2027-01-02T19:20:09.197708Z'
    kind: tap_note
  - text: The client test-host advertises MCP Apps
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 2
    time: '2027-01-02T19:20:09.198570Z'
    kind: tap_note
  - text: The server's first reply through the tap
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 3
    time: '2027-01-02T19:20:09.199616Z'
    kind: server_ready
    server: weather
  - text: The server lists 1 tool
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 5
    time: '2027-01-02T19:20:09.201212Z'
    kind: tap_note
    server: weather
  - text: tools/call show
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 9
    time: '2027-01-02T19:20:09.202248Z'
    kind: tool_call
    server: weather
    tool: show
  - text: 'reply to tools/call: 136 bytes, content, structuredContent'
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 10
    time: '2027-01-02T19:20:09.202287Z'
    kind: tool_result
    server: weather
    tool: show
  - text: resources/read ui://fake/show
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 11
    time: '2027-01-02T19:20:09.202794Z'
    kind: resource_read
    server: weather
  - text: 'reply to resources/read: ui://fake/show, 80 bytes, text/html;profile=mcp-app'
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 12
    time: '2027-01-02T19:20:09.203119Z'
    kind: resource_result
    server: weather
  - text: 'The widget after 0.1 s: handshake finished, result arrived, painted, 600 x 200 px'
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 13
    time: '2027-01-02T19:20:10.206823Z'
    kind: widget_report
    server: weather
  - text: The tap read ui://fake/show, 80 bytes, text/html;profile=mcp-app
    file: tap-2027-01-02-192009-15012-1.jsonl
    line: 14
    time: '2027-01-02T19:20:10.214755Z'
    kind: tap_note
    server: weather
  attempts:
  - time: '2027-01-02T19:20:09.202248Z'
    name: weather:show
    verdict: shown
    ladders:
      tap:
        server: passed
        approval: passed
        call: passed
        view: passed
        domain: passed
        mount: passed
        handshake: passed
        visible: passed
probe:
  target: python
  host: claude
  stages:
    server: passed
    approval: unknown
    call: unknown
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
    detail: Its params lack a valid appInfo and appCapabilities. It sends clientInfo instead.
    fix: |-
      Send these as the params of ui/initialize:
      {appInfo: {name: "my-app", version: "1.0.0"}, appCapabilities: {}, protocolVersion: "2026-01-26"}
    evidence:
    - text: 'ui/initialize with clientInfo [withheld: text, 96 characters]'
      file: ui://tides/chart
      line: 27
      piece: 1
    witness: probe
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
    witness: probe
  facts:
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
