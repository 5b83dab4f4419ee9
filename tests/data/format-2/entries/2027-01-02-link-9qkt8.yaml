format: 2
id: 2027-01-02-link-9qkt8
kind: link
date: '2027-01-02'
written: '2027-01-02T19:20:41.459507Z'
from: 2027-01-02-through-tap-4qfdt
links:
- relation: confirms
  target: 2027-01-02-handshake-never-finished-uh5z7
  because: It drew
