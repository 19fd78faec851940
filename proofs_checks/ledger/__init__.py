"""Running the claims, and the record of their verdicts."""
