"""Hosting the dashboard: settings, sign-in, guards, logs and the servers."""
