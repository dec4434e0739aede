"""Files to tables, column kinds and simulated examples."""
