format: 2
id: 2027-01-02-hash-needs-trailing-slash-7te7d
kind: observation
date: '2027-01-02'
written: '2027-01-02T19:20:41.589273Z'
text: The hash needs the trailing slash
links:
- relation: corrects
  target: 2027-01-02-claude-rejected-views-ui-domain-57n2j
