"""Doubly robust scores, and the estimates, matches and checks that follow from them."""
