format: 2
id: 2027-01-02-host-server-publicly-teebb
kind: decision
date: '2027-01-02'
written: '2027-01-02T19:20:05.980056Z'
text: Host the server publicly
