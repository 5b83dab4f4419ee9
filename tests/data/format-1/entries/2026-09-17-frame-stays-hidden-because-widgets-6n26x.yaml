format: 1
id: 2026-09-17-frame-stays-hidden-because-widgets-6n26x
kind: hypothesis
date: '2026-09-17'
written: '2026-09-17T14:08:00Z'
text: The frame stays hidden because the widget's handshake is wrong and unfinished.
predicts:
- no:handshake-invalid
- rendered
capture:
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
      time: null
