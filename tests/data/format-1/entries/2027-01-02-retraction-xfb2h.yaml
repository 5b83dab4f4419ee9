format: 1
id: 2027-01-02-retraction-xfb2h
kind: retraction
date: '2027-01-02'
written: '2027-01-02T08:43:57.780516Z'
text: A mistake
retracts: 2026-09-18-typed-into-wrong-journal-5t3gf
