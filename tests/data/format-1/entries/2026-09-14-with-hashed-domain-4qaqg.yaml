format: 1
id: 2026-09-14-with-hashed-domain-4qaqg
kind: test
date: '2026-09-14'
written: '2026-09-14T14:06:00Z'
text: With a hashed domain
test:
  host: claude
  saw: error
  server: Tides
  changed: Set ui.domain to the hash of the URL
  started: '2026-09-14T14:00:00Z'
  stopped: '2026-09-14T14:00:01Z'
  app_version: 1.101.0
  refreshed: true
capture:
  events:
  - text: '[MCP] tool_approval_gate {"toolId":"toolu_01Sample0069","toolName":"Tides:show_tides","approvalRequired":false,"hasBufferedInput":false}'
    file: claude.ai-web.log
    line: 135
    time: '2026-09-14T14:00:00Z'
    kind: tool_approval_gate
    server: Tides
    tool: show_tides
  - text: 'Making remote MCP tool call: show_tides'
    file: main.log
    line: 93
    time: '2026-09-14T14:00:00Z'
    kind: tool_call
    tool: show_tides
  - text: '[mcp-ext-apps-host] ui.domain validation failed for connector "https://tides.example.com/"'
    file: claude.ai-web.log
    line: 136
    time: '2026-09-14T14:00:01Z'
    kind: ui_domain_failure
  - text: Remote tool call succeeded
    file: main.log
    line: 94
    time: '2026-09-14T14:00:01Z'
    kind: tool_result
  attempts:
  - time: '2026-09-14T14:00:00Z'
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
  - cause: domain-rejected
    severity: error
    stage: domain
    title: Claude rejected the view's ui.domain
    fix: |-
      Remove _meta.ui.domain from the view: it is optional. If the app needs a stable origin, declare the hash of "https://tides.example.com/":
      "_meta": {"ui": {"domain": "32cce4da8bcd0cfb3db25e00da55a0df.claudemcpcontent.com"}}
    evidence:
    - text: '[mcp-ext-apps-host] ui.domain validation failed for connector "https://tides.example.com/"'
      file: claude.ai-web.log
      line: 136
      time: '2026-09-14T14:00:01Z'
    time: '2026-09-14T14:00:01Z'
    server: Tides
    tool: show_tides
    expected_domain: 32cce4da8bcd0cfb3db25e00da55a0df.claudemcpcontent.com
