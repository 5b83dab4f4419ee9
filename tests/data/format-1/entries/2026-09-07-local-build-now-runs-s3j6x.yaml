format: 1
id: 2026-09-07-local-build-now-runs-s3j6x
kind: test
date: '2026-09-07'
written: '2026-09-07T14:06:00Z'
text: The local build, now that it runs
test:
  host: claude
  saw: text-only
  server: tides-dev
  started: '2026-09-07T14:00:00Z'
  stopped: '2026-09-07T14:00:00.600000Z'
  app_version: 1.100.0
capture:
  events:
  - text: '[MCP] tool_approval_gate {"toolId":"toolu_01Sample0032","toolName":"tides-dev:show_tides","approvalRequired":false,"hasBufferedInput":false}'
    file: claude.ai-web.log
    line: 54
    time: '2026-09-07T14:00:00Z'
    kind: tool_approval_gate
    server: tides-dev
    tool: show_tides
  - text: 'Message from client: method="tools/call" id=64 params'
    file: mcp-server-tides-dev.log
    line: 76
    time: '2026-09-07T14:00:00.200000Z'
    kind: tool_call
    server: tides-dev
  - text: 'Message from server: id=64 result(1 blocks)'
    file: mcp-server-tides-dev.log
    line: 77
    time: '2026-09-07T14:00:00.600000Z'
    kind: tool_result
    server: tides-dev
  attempts:
  - time: '2026-09-07T14:00:00Z'
    name: tides-dev:show_tides
    verdict: no-mount-seen
    stages:
      server: passed
      approval: passed
      call: passed
      view: unknown
      domain: unknown
      mount: unknown
      handshake: unknown
      visible: unknown
