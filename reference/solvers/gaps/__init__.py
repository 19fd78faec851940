"""The gaps: searches for the best gain below a level."""
