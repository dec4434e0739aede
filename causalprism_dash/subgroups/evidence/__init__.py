"""Everything that speaks for or against one effect, and the verdict that follows."""
