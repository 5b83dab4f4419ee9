"""What all faces do: scan logs, run a probe or a render test, choose the next step, describe results."""
