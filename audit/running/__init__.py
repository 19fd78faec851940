"""Running the audited code in a process of its own."""
