"""Cases and their answers as a file, for any language."""
