"""What the paper's bounds and lemmas need besides the table."""
