"""Exact linear systems."""
