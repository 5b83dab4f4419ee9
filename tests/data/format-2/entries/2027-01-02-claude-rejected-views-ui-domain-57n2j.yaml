format: 2
id: 2027-01-02-claude-rejected-views-ui-domain-57n2j
kind: hypothesis
date: '2027-01-02'
written: '2027-01-02T19:20:05.661503Z'
text: Claude rejected the view's ui.domain (domain-rejected).
predicts:
- no:domain-rejected
- rendered
capture:
  findings:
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
    time: '2026-09-03T10:01:01Z'
    server: charts
    tool: draw
    expected_domain: c3d80a4ed901ee05b21755a88273b4a4.claudemcpcontent.com
