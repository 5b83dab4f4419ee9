format: 2
id: 2027-01-02-unlisted-server-renders-same-chat-z2xdh
kind: observation
date: '2027-01-02'
written: '2027-01-02T19:20:05.873147Z'
text: An unlisted server renders in the same chat
links:
- relation: refutes
  target: 2026-09-01-only-listed-connectors-render-remembered-87ttv
  because: 'Café ✓ #80012'
