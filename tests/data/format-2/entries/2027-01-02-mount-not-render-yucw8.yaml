format: 2
id: 2027-01-02-mount-not-render-yucw8
kind: lesson
date: '2027-01-02'
written: '2027-01-02T19:20:06.250044Z'
text: A mount is not a render
