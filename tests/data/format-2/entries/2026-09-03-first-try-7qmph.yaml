format: 2
id: 2026-09-03-first-try-7qmph
kind: test
date: '2026-09-03'
written: '2027-01-02T19:20:05.502199Z'
text: The first try
test:
  host: claude
  saw: error
  server: charts
  note: A red banner
  started: '2026-09-03T10:00:00Z'
  stopped: '2026-09-03T10:01:01Z'
attachments:
- attachments/2026-09-03-first-try-7qmph-1.png
capture:
  events:
  - text: Initializing server...
    file: mcp-server-charts.log
    line: 1
    time: '2026-09-03T10:00:00Z'
    kind: server_start
    server: charts
  - text: '[withheld: error message, 44 characters, ModuleNotFoundError]'
    file: mcp-server-charts.log
    line: 2
    time: '2026-09-03T10:00:00Z'
    kind: server_error
    server: charts
    piece: 2
  - text: 'Server transport closed unexpectedly, this is likely due to the process exiting early. [withheld: stderr, 44 characters, ModuleNotFoundError]'
    file: mcp-server-charts.log
    line: 3
    time: '2026-09-03T10:00:01Z'
    kind: server_failure
    server: charts
    piece: 1
  - text: tool_approval_gate {"toolName":"charts:draw","approvalRequired":false}
    file: claude.ai-web.log
    line: 1
    time: '2026-09-03T10:01:00Z'
    kind: tool_approval_gate
    server: charts
    tool: draw
  - text: '[mcp-ext-apps-host] ui.domain validation failed for connector "https://example.com/mcp"'
    file: claude.ai-web.log
    line: 2
    time: '2026-09-03T10:01:01Z'
    kind: ui_domain_failure
  attempts:
  - time: '2026-09-03T10:01:00Z'
    name: charts:draw
    verdict: failed
    ladders:
      logs:
        server: unknown
        approval: passed
        call: unknown
        view: unknown
        domain: failed
        mount: unknown
        handshake: unknown
        visible: unknown
  findings:
  - cause: server-crashed
    severity: error
    stage: server
    title: The server process exited
    fix: Run the server's command in a terminal, fix the error that it prints, then quit and reopen Claude.
    evidence:
    - text: 'Server transport closed unexpectedly, this is likely due to the process exiting early. [withheld: stderr, 44 characters, ModuleNotFoundError]'
      file: mcp-server-charts.log
      line: 3
      time: '2026-09-03T10:00:01Z'
      kind: server_failure
      server: charts
      piece: 1
    time: '2026-09-03T10:00:01Z'
    server: charts
  - cause: domain-rejected
    severity: error
    stage: domain
    title: Claude rejected the view's ui.domain
    fix: |-
      Remove _meta.ui.domain from the view: it is optional. If the app needs a stable origin, declare the hash of "https://example.com/mcp":
      "_meta": {"ui": {"domain": "c3d80a4ed901ee05b21755a88273b4a4.claudemcpcontent.com"}}
    evidence:
    - text: '[mcp-ext-apps-host] ui.domain validation failed for connector "https://example.com/mcp"'
      file: claude.ai-web.log
      line: 2
      time: '2026-09-03T10:01:01Z'
      kind: ui_domain_failure
    time: '2026-09-03T10:01:01Z'
    server: charts
    tool: draw
    expected_domain: c3d80a4ed901ee05b21755a88273b4a4.claudemcpcontent.com
