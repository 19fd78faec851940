"""Certificates: a checker that solves nothing, and the writer."""
