format: 1
id: 2026-09-10-claude-does-look-at-unlisted-fhk98
kind: observation
date: '2026-09-10'
written: '2026-09-10T14:08:00Z'
text: Claude does look at an unlisted connector's view. It wants the hash of https://tides.example.com as the domain.
links:
- relation: narrows
  target: 2026-09-07-claude-shows-widgets-only-for-gd5ya
  because: A connector that was simply ignored would get no validation error
