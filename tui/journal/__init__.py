"""The Journal and Record pages, and the forms that write entries."""
