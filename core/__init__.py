"""What every layer shares: events, stages, findings, the sharing rule, errors, YAML and time."""
