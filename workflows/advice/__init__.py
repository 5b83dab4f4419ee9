"""What to do next, and the commands to paste for it."""
