format: 1
id: 2026-09-18-link-23b96
kind: link
date: '2026-09-18'
written: '2026-09-18T14:10:00Z'
from: 2026-09-18-with-handshake-mended-cag6a
links:
- relation: confirms
  target: 2026-09-17-frame-stays-hidden-because-widgets-6n26x
  because: The tide chart showed on the first try
