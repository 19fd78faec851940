"""What the claims' checks share."""
