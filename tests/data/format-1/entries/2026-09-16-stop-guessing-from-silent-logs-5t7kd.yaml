format: 1
id: 2026-09-16-stop-guessing-from-silent-logs-5t7kd
kind: next-step
date: '2026-09-16'
written: '2026-09-16T14:09:00Z'
text: Stop guessing from silent logs, and probe the server.
