format: 2
id: 2027-01-02-put-tap-front-server-munet
kind: next-step
date: '2027-01-02'
written: '2027-01-02T19:20:06.345020Z'
text: Put the tap in front of the server
