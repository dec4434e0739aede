"""Hosting for a team, on loopback with real processes."""
