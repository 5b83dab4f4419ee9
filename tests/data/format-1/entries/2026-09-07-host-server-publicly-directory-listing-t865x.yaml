format: 1
id: 2026-09-07-host-server-publicly-directory-listing-t865x
kind: decision
date: '2026-09-07'
written: '2026-09-07T14:08:00Z'
text: Host the server publicly. A directory listing needs that, and sailors can then add it by its URL.
