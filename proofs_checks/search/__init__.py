"""Where a search may go, and how it moves. Nothing here judges a case."""
