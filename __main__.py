"""`python -m renderjournal`."""

from .cli.main import run

run()
