format: 1
id: 2026-09-15-link-etnwf
kind: link
date: '2026-09-15'
written: '2026-09-15T14:08:00Z'
from: 2026-09-15-with-no-domain-at-all-kb4gq
links:
- relation: narrows
  target: 2026-09-10-widget-fails-only-because-ui-mfczx
  because: The domain was one fault, but not the only one
