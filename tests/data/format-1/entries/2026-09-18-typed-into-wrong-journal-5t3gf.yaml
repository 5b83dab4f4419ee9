format: 1
id: 2026-09-18-typed-into-wrong-journal-5t3gf
kind: hypothesis
date: '2026-09-18'
written: '2027-01-02T08:43:57.723030Z'
text: Typed into the wrong journal
links:
- relation: refutes
  target: 2026-09-07-host-server-publicly-directory-listing-t865x
