"""A bound's value, at given numbers or on a model."""
