"""Whom to treat on a budget, and what that gains."""
