"""Optimal gains and biases."""
