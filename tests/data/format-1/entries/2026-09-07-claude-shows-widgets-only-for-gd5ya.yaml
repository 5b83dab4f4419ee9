format: 1
id: 2026-09-07-claude-shows-widgets-only-for-gd5ya
kind: hypothesis
date: '2026-09-07'
written: '2026-09-07T14:07:00Z'
text: Claude shows widgets only for connectors that are listed in its directory, whatever the server does.
predicts:
- no:runtime_activation
