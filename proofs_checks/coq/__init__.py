"""The Coq proofs, and what ties them to the Python code."""
