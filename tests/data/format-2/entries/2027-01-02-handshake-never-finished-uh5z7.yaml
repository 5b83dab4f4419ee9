format: 2
id: 2027-01-02-handshake-never-finished-uh5z7
kind: hypothesis
date: '2027-01-02'
written: '2027-01-02T19:20:06.612297Z'
text: The handshake is never finished
predicts:
- rendered
links:
- relation: supersedes
  target: 2027-01-02-claude-wants-skybridge-twin-wm2wz
