"""Causal graphs, their discovery, structural models and what-if questions."""
