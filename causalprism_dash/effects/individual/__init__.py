"""The effect of the treatment on each row."""
