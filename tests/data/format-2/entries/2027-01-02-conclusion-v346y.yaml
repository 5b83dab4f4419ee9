format: 2
id: 2027-01-02-conclusion-v346y
kind: conclusion
date: '2027-01-02'
written: '2027-01-02T19:20:41.658531Z'
text: The handshake is never finished
links:
- relation: confirms
  target: 2027-01-02-handshake-never-finished-uh5z7
conclusion:
  hypothesis: 2027-01-02-handshake-never-finished-uh5z7
  fix: Send ui/notifications/initialized
  verified_by: 2027-01-02-through-tap-4qfdt
