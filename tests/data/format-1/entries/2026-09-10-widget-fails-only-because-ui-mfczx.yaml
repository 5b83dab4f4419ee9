format: 1
id: 2026-09-10-widget-fails-only-because-ui-mfczx
kind: hypothesis
date: '2026-09-10'
written: '2026-09-10T14:07:00Z'
text: The widget fails only because its ui.domain is wrong.
predicts:
- no:domain-format
- rendered
capture:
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
