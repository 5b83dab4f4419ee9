format: 1
id: 2026-09-15-with-no-domain-at-all-kb4gq
kind: test
date: '2026-09-15'
written: '2026-09-15T14:06:00Z'
text: With no domain at all
test:
  host: claude
  saw: blank
  server: Tides
  changed: Removed ui.domain, which is optional
  started: '2026-09-15T14:00:00Z'
  stopped: '2026-09-15T14:00:01Z'
  app_version: 1.101.0
  refreshed: true
  hypotheses:
  - 2026-09-10-widget-fails-only-because-ui-mfczx
  - 2026-09-07-claude-shows-widgets-only-for-gd5ya
  predictions:
  - hypothesis: 2026-09-10-widget-fails-only-because-ui-mfczx
    prediction: no:domain-format
    outcome: held
  - hypothesis: 2026-09-10-widget-fails-only-because-ui-mfczx
    prediction: rendered
    outcome: failed
  - hypothesis: 2026-09-07-claude-shows-widgets-only-for-gd5ya
    prediction: no:runtime_activation
    outcome: failed
capture:
  events:
  - text: '[MCP] tool_approval_gate {"toolId":"toolu_01Sample0074","toolName":"Tides:show_tides","approvalRequired":false,"hasBufferedInput":false}'
    file: claude.ai-web.log
    line: 149
    time: '2026-09-15T14:00:00Z'
    kind: tool_approval_gate
    server: Tides
    tool: show_tides
  - text: 'Making remote MCP tool call: show_tides'
    file: main.log
    line: 106
    time: '2026-09-15T14:00:00Z'
    kind: tool_call
    tool: show_tides
  - text: '[MCP Apps] oncalltool handler replaced. Previous handler will no longer be called.'
    file: claude.ai-web.log
    line: 150
    time: '2026-09-15T14:00:01Z'
    kind: runtime_activation
  - text: Remote tool call succeeded
    file: main.log
    line: 107
    time: '2026-09-15T14:00:01Z'
    kind: tool_result
  attempts:
  - time: '2026-09-15T14:00:00Z'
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
