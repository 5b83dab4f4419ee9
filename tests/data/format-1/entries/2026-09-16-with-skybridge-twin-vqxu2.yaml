format: 1
id: 2026-09-16-with-skybridge-twin-vqxu2
kind: test
date: '2026-09-16'
written: '2026-09-16T14:06:00Z'
text: With a skybridge twin
test:
  host: claude
  saw: blank
  server: Tides
  changed: Registered the view a second time, as text/html+skybridge
  started: '2026-09-16T14:00:00Z'
  stopped: '2026-09-16T14:00:01Z'
  app_version: 1.102.0
  refreshed: true
  hypotheses:
  - 2026-09-15-claude-also-wants-text-html-adkrk
  predictions:
  - hypothesis: 2026-09-15-claude-also-wants-text-html-adkrk
    prediction: rendered
    outcome: failed
capture:
  events:
  - text: '[MCP] tool_approval_gate {"toolId":"toolu_01Sample0081","toolName":"Tides:show_tides","approvalRequired":false,"hasBufferedInput":false}'
    file: claude.ai-web.log
    line: 166
    time: '2026-09-16T14:00:00Z'
    kind: tool_approval_gate
    server: Tides
    tool: show_tides
  - text: 'Making remote MCP tool call: show_tides'
    file: main.log
    line: 117
    time: '2026-09-16T14:00:00Z'
    kind: tool_call
    tool: show_tides
  - text: '[MCP Apps] oncalltool handler replaced. Previous handler will no longer be called.'
    file: claude.ai-web.log
    line: 167
    time: '2026-09-16T14:00:01Z'
    kind: runtime_activation
  - text: Remote tool call succeeded
    file: main.log
    line: 118
    time: '2026-09-16T14:00:01Z'
    kind: tool_result
  attempts:
  - time: '2026-09-16T14:00:00Z'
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
