"""Turn events into attempts and findings, from one catalogue of causes."""
