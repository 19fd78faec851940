"""What the audited code is asked: a quantity of a model, or a bound at given values."""
