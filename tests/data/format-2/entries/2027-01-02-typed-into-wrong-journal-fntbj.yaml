format: 2
id: 2027-01-02-typed-into-wrong-journal-fntbj
kind: lesson
date: '2027-01-02'
written: '2027-01-02T19:20:06.067217Z'
text: Typed into the wrong journal
