"""From what the witnesses observed to attempts and findings. `rules/` has every check."""

from pathlib import Path

LOOK_SCRIPT = Path(__file__).with_name("look.js")
"""Decides what a page shows, for the probe's browser and for the beacon."""
