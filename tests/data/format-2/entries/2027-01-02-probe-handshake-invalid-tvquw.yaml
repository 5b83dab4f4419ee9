format: 2
id: 2027-01-02-probe-handshake-invalid-tvquw
kind: observation
date: '2027-01-02'
written: '2027-01-02T19:20:08.920497Z'
text: 'Probe of tides 1.0.0 (python): handshake-invalid, handshake-incomplete'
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
