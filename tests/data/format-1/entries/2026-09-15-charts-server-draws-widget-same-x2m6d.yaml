format: 1
id: 2026-09-15-charts-server-draws-widget-same-x2m6d
kind: observation
date: '2026-09-15'
written: '2026-09-15T14:09:00Z'
text: The charts server draws its widget in the same chat, and it is in no directory.
links:
- relation: supersedes
  target: 2026-09-07-claude-shows-widgets-only-for-gd5ya
  because: Unlisted servers do render
- relation: narrows
  target: 2026-09-07-host-server-publicly-directory-listing-t865x
  because: Hosting is still right for the sailors, but rendering never depended on it
