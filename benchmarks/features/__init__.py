"""Every public feature, timed through Python, the command line and the browser."""
