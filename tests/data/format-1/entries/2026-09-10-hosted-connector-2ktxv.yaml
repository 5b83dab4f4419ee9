format: 1
id: 2026-09-10-hosted-connector-2ktxv
kind: test
date: '2026-09-10'
written: '2026-09-10T14:06:00Z'
text: The hosted connector
test:
  host: claude
  saw: error
  server: Tides
  changed: Deployed to tides.example.com, and declared that as ui.domain
  started: '2026-09-10T14:00:00Z'
  stopped: '2026-09-10T14:00:01Z'
  app_version: 1.101.0
  refreshed: true
capture:
  events:
  - text: '[MCP] tool_approval_gate {"toolId":"toolu_01Sample0055","toolName":"Tides:show_tides","approvalRequired":false,"hasBufferedInput":false}'
    file: claude.ai-web.log
    line: 99
    time: '2026-09-10T14:00:00Z'
    kind: tool_approval_gate
    server: Tides
    tool: show_tides
  - text: 'Making remote MCP tool call: show_tides'
    file: main.log
    line: 65
    time: '2026-09-10T14:00:00Z'
    kind: tool_call
    tool: show_tides
  - text: 'Invalid ui.domain format: expected "{hash}.claudemcpcontent.com", got "tides.example.com".'
    file: claude.ai-web.log
    line: 100
    time: '2026-09-10T14:00:01Z'
    kind: ui_domain_failure
  - text: Remote tool call succeeded
    file: main.log
    line: 66
    time: '2026-09-10T14:00:01Z'
    kind: tool_result
  attempts:
  - time: '2026-09-10T14:00:00Z'
    name: Tides:show_tides
    verdict: failed
    stages:
      server: passed
      approval: passed
      call: passed
      view: unknown
      domain: failed
      mount: unknown
      handshake: unknown
      visible: unknown
  findings:
  - cause: domain-format
    severity: error
    stage: domain
    title: The view's ui.domain is not in Claude's format
    fix: |-
      Remove _meta.ui.domain from the view: it is optional. If the app needs a stable origin, this prints the value:
      renderjournal domain CONNECTOR_URL
    evidence:
    - text: 'Invalid ui.domain format: expected "{hash}.claudemcpcontent.com", got "tides.example.com".'
      file: claude.ai-web.log
      line: 100
      time: '2026-09-10T14:00:01Z'
    time: '2026-09-10T14:00:01Z'
    server: Tides
    tool: show_tides
