"""Ask a server, and run its widget, for the faults that no log shows."""
