"""Comparing an answer with the exact one."""
