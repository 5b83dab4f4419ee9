"""View models and plain rows. The commands, the TUI and the notebooks only paint these."""
