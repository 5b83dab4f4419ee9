title: Why the tide widget stayed blank (made-up sample data)
logs: [sample-logs]
probe: {}
