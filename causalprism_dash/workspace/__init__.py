"""Where tables, results and jobs are kept."""
