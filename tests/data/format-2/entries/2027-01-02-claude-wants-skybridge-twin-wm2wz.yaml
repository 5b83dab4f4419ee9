format: 2
id: 2027-01-02-claude-wants-skybridge-twin-wm2wz
kind: hypothesis
date: '2027-01-02'
written: '2027-01-02T19:20:05.723448Z'
text: Claude wants a skybridge twin
notes: |-
  Two things point at it:

  1. The **domain** is logged.
  2. Nothing mounts.
predicts:
- rendered
