"""The one rule language: conditions on columns, joined by "and"."""
