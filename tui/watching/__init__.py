"""The Live and Logs pages."""
