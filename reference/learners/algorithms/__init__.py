"""The learning algorithms, and what they are built from."""
