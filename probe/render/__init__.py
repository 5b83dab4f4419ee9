"""Run a widget in a strict host of our own."""
