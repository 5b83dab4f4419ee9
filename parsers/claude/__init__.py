"""All that knows where Claude Desktop's files are and what they look like."""
