"""Expected times between states, and the diameters."""
