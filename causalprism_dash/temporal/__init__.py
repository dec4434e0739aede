"""Causes in time series, with their delays."""
