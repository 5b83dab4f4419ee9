"""`python -m renderjournal`."""

from renderjournal.cli.main import run

run()
