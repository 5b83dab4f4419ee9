format: 2
id: 2027-01-02-link-3cvtk
kind: link
date: '2027-01-02'
written: '2027-01-02T19:20:41.525501Z'
from: 2027-01-02-through-tap-4qfdt
links:
- relation: narrows
  target: 2027-01-02-claude-rejected-views-ui-domain-57n2j
