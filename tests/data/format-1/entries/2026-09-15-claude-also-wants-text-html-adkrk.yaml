format: 1
id: 2026-09-15-claude-also-wants-text-html-adkrk
kind: hypothesis
date: '2026-09-15'
written: '2026-09-15T14:10:00Z'
text: Claude also wants a text/html+skybridge twin of the view.
predicts:
- rendered
