"""Joining Claude's log events into attempts, and finding each fault once."""
