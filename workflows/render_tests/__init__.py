"""A render test, from its start to its entry in the journal."""
