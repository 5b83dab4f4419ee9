format: 2
id: 2027-01-02-retraction-9kar9
kind: retraction
date: '2027-01-02'
written: '2027-01-02T19:20:06.147091Z'
text: Wrong journal
retracts: 2027-01-02-typed-into-wrong-journal-fntbj
