"""DataFrames and plots of logs and journals."""
