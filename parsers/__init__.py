"""Find, read and tail Claude's logs, and turn their records into events."""
