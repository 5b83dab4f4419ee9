format: 1
id: 2026-09-18-run-probe-ci-so-handshake-dx89b
kind: next-step
date: '2026-09-18'
written: '2026-09-18T14:12:00Z'
text: Run the probe in CI, so that the handshake cannot break again unseen.
