format: 1
id: 2026-09-14-hash-must-be-url-as-meb79
kind: observation
date: '2026-09-14'
written: '2026-09-14T14:07:00Z'
text: The hash must be of the URL as Claude quotes it, which ends in a slash. Ours had none.
links:
- relation: corrects
  target: 2026-09-10-claude-does-look-at-unlisted-fhk98
