"""A probe as every face runs it: its options, its run and its entry."""
