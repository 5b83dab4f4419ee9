"""The five plots. Each returns a matplotlib figure that shows itself in a notebook."""
