"""Joining the tap's lines into calls and pages, and those into facts for the rules."""
