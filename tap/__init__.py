"""A proxy in front of a server, which watches a render test from inside the real host."""
