"""Users' own statements."""
