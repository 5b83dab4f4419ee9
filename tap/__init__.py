"""The tap: a proxy between a real host and a server, which puts a beacon in each view."""
