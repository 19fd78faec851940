"""The ways to decide a claim, and the evidence that they give."""
