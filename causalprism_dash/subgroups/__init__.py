"""The search for subgroups, its Pareto front and its shortlist."""
