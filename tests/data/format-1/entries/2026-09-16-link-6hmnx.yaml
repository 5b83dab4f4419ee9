format: 1
id: 2026-09-16-link-6hmnx
kind: link
date: '2026-09-16'
written: '2026-09-16T14:08:00Z'
from: 2026-09-16-with-skybridge-twin-vqxu2
links:
- relation: refutes
  target: 2026-09-15-claude-also-wants-text-html-adkrk
  because: Nothing changed
