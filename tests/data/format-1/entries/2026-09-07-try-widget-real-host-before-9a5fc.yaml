format: 1
id: 2026-09-07-try-widget-real-host-before-9a5fc
kind: lesson
date: '2026-09-07'
written: '2026-09-07T14:09:00Z'
text: Try a widget in the real host before building on it. Our own test page passed it for weeks.
