"""The command line: argument parsing and printing, nothing else."""

from .process import main

__all__ = ["main"]
