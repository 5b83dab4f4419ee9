"""Reach a server through the official SDK, and name the ways in which that fails."""
