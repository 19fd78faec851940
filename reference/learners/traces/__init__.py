"""The file that records a run."""
