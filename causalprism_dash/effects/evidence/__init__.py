"""The checks behind an effect, each computed from scores that the study already has."""
