"""The bounds in symbols."""
