title: Why the weather widget stayed blank (made-up sample data)
logs: [logs]
