"""The measures of the host that the probe plays."""

WIDTH, FIRST_HEIGHT, MAX_HEIGHT = 720, 400, 4000
WAIT_SECONDS = 5.0
"""How long a widget gets for each step: to load, to start the handshake, to finish it, to draw."""
