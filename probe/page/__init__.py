"""What reading a view's HTML can show, without running it."""
