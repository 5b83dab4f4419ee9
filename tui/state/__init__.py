"""What the TUI knows, and the background work that keeps it current. Nothing here draws."""
