"""Words, rows of numbers, and the metrics between rows."""
