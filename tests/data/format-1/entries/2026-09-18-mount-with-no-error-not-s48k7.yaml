format: 1
id: 2026-09-18-mount-with-no-error-not-s48k7
kind: lesson
date: '2026-09-18'
written: '2026-09-18T14:11:00Z'
text: A mount with no error is not a render. When the logs go quiet, probe before guessing.
links:
- relation: confirms
  target: 2026-09-07-try-widget-real-host-before-9a5fc
  because: Our test page accepted the handshake that Claude rejects
