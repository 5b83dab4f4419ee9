"""What hosts demand of a view: its link, its domain and its Content Security Policy."""
