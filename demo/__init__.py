"""A made-up investigation (logs, journal and server) for every interface to show."""
