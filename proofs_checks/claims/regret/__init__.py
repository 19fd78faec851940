"""Our own regret bounds, and each step of their proofs in docs/regret.md."""
