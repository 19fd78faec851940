"""The versioned sets of cases."""
