"""The journal: entries, links, render tests, redaction and the forensic record."""
