"""The default learners: a sparse additive model, and boosted trees for what it leaves."""
