"""The forensic record: a journal as Markdown, the same bytes on any machine."""
