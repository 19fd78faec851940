"""The files of Storm and PRISM."""
