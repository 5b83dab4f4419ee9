"""Setting a tap up, and finding those that run."""
