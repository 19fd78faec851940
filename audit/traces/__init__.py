"""Auditing the trace of a learner's run."""
