"""Find out why an MCP App stays blank in Claude, and keep the record."""
